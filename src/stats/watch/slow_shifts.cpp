#include "stats/watch/judges.h"

#include "stats/watch/slow_changes.h"
#include "support/parallel.h"

namespace regress::stats {
namespace {

Shift outline(const SlowChange& change) {
    return {.shape = change.shape,
            .slight = change.shape == ChangeShape::step,
            .onset = change.onset,
            .range = {change.first, change.last},
            .probability = 0.99};
}

void announce_slow(Docket& docket, std::size_t b, const SlowChange& change) {
    auto& tracker = docket.benchmark(b).tracker;
    Shift shift = outline(change);
    if (change.shape == ChangeShape::variance) {
        shift.movers = {{b, change.before, change.after, 0, change.before}};
        tracker.forget_noise(change.onset, docket.state.prior());
    } else {
        shift.movers = {{b, docket.state.absolute(b, change.before), docket.state.absolute(b, change.after),
                         change.error, tracker.scale()}};
        docket.cut(b, std::max(change.onset, docket.tonight - settling_nights));
    }
    docket.ledger.announce(std::move(shift), docket.tonight);
}

void announce_slow_suite(Docket& docket, const SlowChange& change) {
    auto& machine = docket.state.machine();
    Shift shift = outline(change);
    shift.suite_wide = true;
    for (std::size_t b = 0; b < docket.state.benchmarks().size(); ++b) {
        const auto& tracker = docket.benchmark(b).tracker;
        const double own = docket.state.absolute(b, tracker.level()) - machine.level();
        const Mover mover{b, own + change.before, own + change.after, change.error, tracker.scale()};
        if (docket.benchmark(b).feels_machine && docket.matters(mover)) {
            shift.movers.push_back(mover);
        }
    }
    docket.cut_machine(std::max(change.onset, docket.tonight - settling_nights));
    if (!shift.movers.empty()) {
        docket.ledger.announce(std::move(shift), docket.tonight);
    }
}

} // namespace

void judge_slow_changes(Docket& docket) {
    std::vector<std::optional<SlowChange>> found(docket.state.benchmarks().size());
    parallel_for(found.size(), 128, [&](std::size_t b) {
        const auto& one = docket.benchmark(b);
        if (!one.tracker.points().empty() && one.tracker.points().back().night == docket.tonight) {
            found[b] = find_noise_jump(one.tracker);
            found[b] = found[b] ? found[b] : find_slow_move(one.tracker, one.anchor);
        }
    });
    for (std::size_t b = 0; b < found.size(); ++b) {
        if (found[b]) {
            announce_slow(docket, b, *found[b]);
        }
    }
    if (const auto change = find_slow_move(docket.state.machine(), docket.machine_anchor)) {
        announce_slow_suite(docket, *change);
    }
}

} // namespace regress::stats
