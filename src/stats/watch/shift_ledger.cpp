#include "stats/watch/shift_ledger.h"

#include "stats/watch/tracker.h"

#include <unordered_map>

namespace regress::stats {
namespace {

// An improvement that has held for a week is the level that people expect, so losing it is a regression.
constexpr std::size_t nights_to_count_on = 7;

using MoverIndex = std::unordered_map<std::size_t, const Mover*>;

MoverIndex index_movers(const Shift& shift) {
    MoverIndex index;
    for (const auto& mover : shift.movers) {
        index[mover.benchmark] = &mover;
    }
    return index;
}

/// How many of `earlier`'s movers are in `index` too, and `agree`.
template <typename Agree>
std::size_t count_shared(const Shift& earlier, const MoverIndex& index, Agree agree) {
    return static_cast<std::size_t>(std::ranges::count_if(earlier.movers, [&](const Mover& mover) {
        const auto found = index.find(mover.benchmark);
        return found != index.end() && agree(mover, *found->second);
    }));
}

bool same_way(const Mover& earlier, const Mover& later) {
    return earlier.size() * later.size() > 0;
}

bool same_onset(const Shift& earlier, const Shift& later) {
    const auto holds = [](const Shift& shift, std::size_t night) {
        return shift.range.first <= night && night <= shift.range.last;
    };
    if (earlier.shape != later.shape) {
        return false;
    }
    return later.shape == ChangeShape::step ? holds(earlier, later.onset) && holds(later, earlier.onset)
                                            : later.range.first <= earlier.range.last;
}

/// A drift shows itself piece by piece: as ramps, or as slight steps of the same benchmarks in one direction.
bool carries_on(const Shift& earlier, const Shift& later, const MoverIndex& index) {
    const auto is_gradual = [](const Shift& shift) { return shift.slight || shift.shape == ChangeShape::drift; };
    const bool gradual = later.shape == ChangeShape::drift ? earlier.shape != ChangeShape::variance
                                                           : later.slight && is_gradual(earlier);
    return gradual && earlier.suite_wide == later.suite_wide &&
           earlier.range.last + 3 * onset_window >= later.range.first &&
           2 * count_shared(earlier, index, same_way) > later.movers.size();
}

void absorb(Shift& earlier, const Shift& later) {
    auto fresh = index_movers(later);
    for (auto& mover : earlier.movers) {
        if (const auto found = fresh.find(mover.benchmark); found != fresh.end()) {
            mover.after = found->second->after;
            fresh.erase(found);
        }
    }
    std::ranges::copy_if(later.movers, std::back_inserter(earlier.movers),
                         [&](const Mover& mover) { return fresh.contains(mover.benchmark); });
    earlier.suite_wide |= later.suite_wide;
    if (later.shape == ChangeShape::drift) {
        earlier.shape = ChangeShape::drift;
        earlier.range.last = later.range.last;
    }
}

} // namespace

bool is_back(const Mover& mover, double level) {
    const double size = std::abs(mover.size());
    return std::abs(level - mover.before) < std::clamp(2 * mover.error + mover.noise / 2, 0.2 * size, 0.4 * size);
}

void ShiftLedger::inherit_name(Shift& shift, std::size_t tonight) {
    shift.first_seen = tonight;
    shift.last_seen = tonight;
    shift.lead = shift.movers.front().benchmark;
    std::erase_if(suspected_, [&](const Shift& old) { return old.last_seen + onset_window < tonight; });
    const auto index = index_movers(shift);
    const auto same = std::ranges::find_if(suspected_, [&](const Shift& old) {
        const bool overlaps = old.last_seen >= shift.range.first && old.last_seen < tonight;
        return overlaps && 2 * count_shared(old, index, same_way) >= std::min(old.movers.size(), shift.movers.size());
    });
    if (same != suspected_.end()) {
        shift.first_seen = same->first_seen;
        shift.lead = same->lead;
        suspected_.erase(same);
    }
}

bool ShiftLedger::undoes_standing(const Shift& shift) const {
    const auto index = index_movers(shift);
    const auto undone = [](const Mover& earlier, const Mover& later) {
        // A return that measurably falls short or overshoots is news of its own.
        const double remainder = std::abs(later.after - earlier.before);
        const bool whole =
            remainder < std::max(2.5 * std::hypot(earlier.error, later.error), 0.05 * std::abs(earlier.size()));
        return !earlier.returned && whole && remainder < 0.4 * std::abs(earlier.size());
    };
    std::size_t returning = 0;
    for (const auto& old : announced_) {
        // The stragglers of a shift that has just recovered belong to that recovery.
        const bool open = !old.recovered || *old.recovered >= shift.range.first;
        const bool counted_on = old.movers.front().size() < 0 && shift.onset >= old.onset + nights_to_count_on;
        const auto back =
            open && !counted_on && old.shape != ChangeShape::variance ? count_shared(old, index, undone) : 0;
        // One benchmark that happens to cancel its part in a wide shift has a cause of its own.
        const auto earlier = static_cast<std::size_t>(std::ranges::count_if(old.movers, &Mover::returned));
        returning += 2 * (back + earlier) >= old.movers.size() ? back : 0;
    }
    return shift.shape != ChangeShape::variance && 2 * returning > shift.movers.size();
}

void ShiftLedger::suspect(Shift shift, std::size_t tonight) {
    if (!undoes_standing(shift)) {
        inherit_name(shift, tonight);
        suspected_.push_back(std::move(shift));
    }
}

void ShiftLedger::announce(Shift shift, std::size_t tonight) {
    inherit_name(shift, tonight);
    if (undoes_standing(shift)) {
        return;
    }
    const auto index = index_movers(shift);
    const auto same = std::find_if(announced_.rbegin(), announced_.rend(), [&](const Shift& old) {
        return !old.recovered && (carries_on(old, shift, index) || same_onset(old, shift));
    });
    if (same != announced_.rend()) {
        if (!same_onset(*same, shift)) {
            shift.shape = ChangeShape::drift;
        }
        absorb(*same, shift);
    } else {
        shift.fired = tonight;
        announced_.push_back(std::move(shift));
    }
}

void ShiftLedger::review(std::size_t tonight, const std::function<void(const Shift&, Mover&)>& update) {
    for (auto& shift : announced_) {
        if (shift.recovered || shift.fired == tonight) {
            continue;
        }
        for (auto& mover : shift.movers) {
            update(shift, mover);
        }
        const auto returned = static_cast<std::size_t>(std::ranges::count_if(shift.movers, &Mover::returned));
        // A few movers may have joined by chance, or have been moved again since; they do not hold the shift open.
        if (5 * returned >= 4 * shift.movers.size()) {
            shift.recovered = tonight;
        }
    }
}

std::vector<Shift> ShiftLedger::close(std::size_t tonight) && {
    std::ranges::copy_if(suspected_, std::back_inserter(announced_),
                         [&](const Shift& shift) { return shift.last_seen == tonight; });
    return std::move(announced_);
}

} // namespace regress::stats
