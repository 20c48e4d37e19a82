#include "stats/watch.h"

#include "stats/watch/judges.h"
#include "support/console.h"

namespace regress::stats {
namespace {

// Slow changes need no look every night.
constexpr std::size_t slow_check_nights = 4;

/// Notes whether a mover has returned.
void review(const Docket& docket, const Shift& shift, Mover& mover) {
    const auto& tracker = docket.benchmark(mover.benchmark).tracker;
    if (shift.shape == ChangeShape::variance) {
        const auto count = tracker.points().size();
        const auto lately = tracker.values(count - onset_window, count);
        mover.returned =
            docket.tonight > shift.onset + 2 * onset_window && std::sqrt(variance(lately)) < 1.3 * mover.before;
        return;
    }
    const double level = docket.state.absolute(mover.benchmark, tracker.level());
    mover.returned = is_back(mover, level);
    // The first estimate rested on a night or two; the nights since sharpen it.
    const auto nights = docket.tonight + 1 - shift.onset;
    if (!mover.returned && shift.shape == ChangeShape::step && nights <= onset_window && nights > settling_nights &&
        tracker.level_start() == tracker.index_of(shift.onset) && std::abs(level - mover.after) < 3 * mover.error) {
        mover.after = level;
    }
}

void judge(Docket& docket, std::size_t night) {
    docket.open(night);
    judge_suite(docket);
    join_latecomers(docket);
    judge_first_night(docket);
    judge_groups(docket);
    cut_quietly(docket);
    if (night % slow_check_nights == 0) {
        judge_slow_changes(docket);
    }
    docket.ledger.review(night, [&](const Shift& shift, Mover& mover) { review(docket, shift, mover); });
}

} // namespace

std::vector<Shift> watch(const Suite& suite) {
    Docket docket(suite);
    for (std::size_t night = 0; night < suite.nights; ++night) {
        console::progress("Judging nights", night, suite.nights);
        judge(docket, night);
    }
    return std::move(docket.ledger).close(docket.tonight);
}

} // namespace regress::stats
