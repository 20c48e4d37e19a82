#include "model/turnovers.h"

#include <algorithm>
#include <set>

namespace regress {
namespace {

// Jobs that each add a run take turns, so a twin may begin some runs after its series stopped. This is more jobs than
// share one benchmark and machine, and keeps the cost of a family that is always changing in bounds.
constexpr std::size_t most_stops = 64;

// An upgrade may be tried and taken back, once or twice. A key that gives way more often takes turns with the others.
constexpr std::size_t most_interruptions = 2;

/// In which any key of a family has a result, in order.
std::vector<RunIndex> runs_of(std::span<const Lifetime* const> family) {
    std::vector<bool> has_result;
    for (const auto* life : family) {
        has_result.resize(std::max(has_result.size(), life->last.value() + 1));
        std::ranges::for_each(life->runs, [&](RunIndex run) { has_result[run.value()] = true; });
    }
    std::vector<RunIndex> runs;
    for (std::size_t run = 0; run < has_result.size(); ++run) {
        if (has_result[run]) {
            runs.emplace_back(run);
        }
    }
    return runs;
}

/// The stretches in which a key is in every run of its family; just one for a key that takes turns.
std::vector<Lifetime> stints_of(const Lifetime& life, std::span<const RunIndex> family_runs) {
    const Lifetime whole{life.key, life.first, life.last, life.oldest, life.newest};
    std::vector<Lifetime> stints{whole};
    std::size_t interruptions = life.last < family_runs.back() ? 1 : 0;
    auto expected = std::ranges::lower_bound(family_runs, life.first);
    for (const auto run : life.runs) {
        if (run != *expected) {
            if (++interruptions > most_interruptions) {
                return {whole};
            }
            stints.back().last = *std::prev(expected);
            stints.emplace_back(whole).first = run;
            expected = std::ranges::lower_bound(family_runs, run);
        }
        ++expected;
    }
    return stints;
}

/// Moves on to a run: the keys that had begun go on, unless they have no result from there on.
void advance(Turnover& turnover, RunIndex run) {
    auto& alive = turnover.going_on;
    alive.insert(alive.end(), turnover.begun.begin(), turnover.begun.end());
    turnover.begun.clear();
    const auto ended =
        std::stable_partition(alive.begin(), alive.end(), [&](const Lifetime* life) { return life->last >= run; });
    auto& stopped = turnover.stopped;
    stopped.insert(stopped.end(), ended, alive.end());
    alive.erase(ended, alive.end());

    std::set<RunIndex, std::greater<>> stops;
    std::ranges::for_each(stopped, [&](const Lifetime* life) { stops.insert(life->last); });
    if (stops.size() > most_stops) {
        const auto too_old = *std::next(stops.begin(), most_stops);
        std::erase_if(stopped, [&](const Lifetime* life) { return life->last <= too_old; });
    }
}

} // namespace

void for_each_turnover(std::span<const Lifetime* const> family,
                       const std::function<std::vector<Succession>(const Turnover&)>& visit) {
    const auto family_runs = runs_of(family);
    std::vector<Lifetime> stints;
    for (const auto* life : family) {
        std::ranges::move(stints_of(*life, family_runs), std::back_inserter(stints));
    }
    std::ranges::stable_sort(stints, {}, &Lifetime::first);
    Turnover turnover;
    std::unordered_set<Key> seen;
    std::unordered_set<Key> continued;
    for (auto next = stints.begin(); next != stints.end();) {
        const auto run = next->first;
        advance(turnover, run);
        std::unordered_set<Key> resumed; // after a pause in which no other key took over
        for (; next != stints.end() && next->first == run; ++next) {
            const bool is_new = seen.insert(next->key).second;
            if (is_new || continued.erase(next->key) > 0) {
                turnover.begun.push_back(&*next);
            } else {
                turnover.going_on.push_back(&*next);
                resumed.insert(next->key);
            }
        }
        std::erase_if(turnover.stopped, [&](const Lifetime* life) { return resumed.contains(life->key); });
        for (const auto& succession : visit(turnover)) {
            continued.insert(succession.from);
        }
        std::erase_if(turnover.stopped, [&](const Lifetime* life) { return continued.contains(life->key); });
    }
}

} // namespace regress
