#include "stats/watch/judges.h"

namespace regress::stats {
namespace {

// A commit that moves everything is a small share of all causes.
constexpr double suite_hazard = cause_hazard / 10;

} // namespace

void judge_suite(Docket& docket) {
    auto& machine = docket.state.machine();
    if (machine.onsets() == nullptr) {
        return;
    }
    const auto cause = lone_cause({0, machine.onsets()}, suite_hazard);
    const Onset step = (*machine.onsets())[cause.age];
    const bool at_once = cause.age == 0 && FirstNightRule::is_decisive_for_suite(machine, docket.state.wildness());
    const bool fires = at_once || is_enough(cause.log_odds, step.nights);
    if (!fires && cause.log_odds < suspicion_log_odds) {
        return;
    }

    Shift shift = docket.outline(cause);
    shift.suite_wide = true;
    std::vector<std::size_t> own_steps;
    for (std::size_t b = 0; b < docket.state.benchmarks().size(); ++b) {
        const auto& tracker = docket.benchmark(b).tracker;
        const auto split = tracker.index_of(shift.onset);
        if (!docket.benchmark(b).feels_machine || split == 0 || split == tracker.points().size()) {
            continue;
        }
        // A benchmark that moved more or less than the rest has a step of its own on top.
        const auto* onsets =
            std::ranges::binary_search(docket.notable, b, {}, &Notable::benchmark) ? tracker.onsets() : nullptr;
        const bool own = onsets != nullptr && (*onsets)[cause.age].bayes > 10;
        auto mover = docket.mover_of(b, own ? (*onsets)[cause.age] : Onset{.before = tracker.level()});
        mover.before += step.before - machine.level();
        mover.after += step.before - machine.level() + step.size;
        mover.error = std::hypot(step.error, mover.error);
        if (own) {
            own_steps.push_back(b);
        }
        if (docket.matters(mover) && (!own || std::abs(mover.size()) > 2 * mover.error)) {
            shift.movers.push_back(mover);
        }
    }
    if (std::abs(step.size) < machine.min_effect() || shift.movers.empty()) {
        return;
    }
    if (!fires) {
        docket.suspected_suite_onset = shift.onset;
        docket.ledger.suspect(std::move(shift), docket.tonight);
        return;
    }
    docket.cut_machine(shift.onset);
    for (const auto b : own_steps) {
        docket.cut(b, shift.onset);
    }
    docket.drop_settled();
    shift.probability = std::max(shift.probability, at_once ? first_night_probability : 0);
    docket.ledger.announce(std::move(shift), docket.tonight);
}

} // namespace regress::stats
