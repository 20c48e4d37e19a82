#include "bisect/range.h"

#include "bisect/decision.h"
#include "bisect/farm.h"
#include "bisect/gather.h"
#include "bisect/pairs.h"
#include "bisect/search.h"

#include <algorithm>

namespace regress::bisect {
namespace {

// Two runs at each end are the least that say anything about the noise.
constexpr std::size_t first_runs = 2;

/// Gives the end that cannot be measured, if there is one.
std::optional<Revision> measure_ends(Measurer& measurer, const Range& range, std::size_t jobs) {
    const auto& records = measurer.records();
    const Sides ends{range.at(0), range.at(range.last)};
    const auto needs_runs = [&](const Revision& end) {
        return std::ranges::count_if(runs_in(records, range), [&](const RunRecord* run) {
                   return run->revision == end && (!measurer.config().recipe.duet || !run->node.empty());
               }) < static_cast<std::ptrdiff_t>(first_runs);
    };
    // An end that failed before gets another try, since its cause may have been mended since.
    for (bool tried = false; std::ranges::any_of(ends, needs_runs); tried = true) {
        for (const auto& end : ends) {
            if (records.failure_of(end) && (tried || !range.is_whole)) {
                return end;
            }
        }
        if (measurer.config().recipe.keep_builds) {
            const bool is_remote = measurer.config().recipe.runner == config::Runner::remote;
            auto round = next_pair(measurer, {ends[0], ends[1]}, 0, is_remote ? jobs : first_runs, 2 * first_runs);
            round.tests = range.tests;
            measurer.measure(std::move(round));
            continue;
        }
        for (const auto& end : measurer.is_built(ends[1]) ? Sides{ends[1], ends[0]} : ends) {
            if (needs_runs(end)) {
                measurer.measure({.tasks = {{end, end}}, .check = Check{ends[0], ends[1]}, .tests = range.tests});
            }
            if (records.failure_of(end)) {
                return end;
            }
        }
    }
    return std::nullopt;
}

Round exploring_round(const Measurer& measurer, const Range& range, const std::vector<std::size_t>& positions) {
    Round round;
    for (const auto position : positions) {
        auto& task = round.tasks.emplace_back(1, range.at(position));
        // A cluster picks the node, and a duet needs a partner, so each task also runs one of the ends.
        if (measurer.config().recipe.runs_in_pairs()) {
            const bool with_start = position == range.last ||
                                    (position != 0 && (measurer.records().rounds.size() + round.tasks.size()) % 2 == 0);
            task.insert(with_start ? task.begin() : task.end(), range.at(with_start ? 0 : range.last));
        }
    }
    return round;
}

/// A commit whose runs keep lacking the tests that matter is of no more use than one that does not build.
void mark_useless(RangeState& state, const Posterior& posterior, const Measurer& measurer, const Range& range) {
    std::set<std::string> machines;
    for (const auto test : posterior.leading) {
        machines.insert(machine_of(*state.keys[test]));
    }
    const bool is_remote = measurer.config().recipe.runner == config::Runner::remote;
    std::map<std::size_t, std::size_t> runs_at;
    for (const auto* run : runs_in(measurer.records(), range)) {
        const auto position = range.position_of(run->revision).value_or(0);
        if (position > 0 && !std::ranges::binary_search(posterior.gaps, position, {}, &Gap::last) &&
            (!is_remote || machines.contains(run->machine())) && ++runs_at[position] >= first_runs) {
            state.evidence.broken.insert(position);
        }
    }
}

/// Runs the ends in a farm until they can be compared on its models. Says whether that took any run.
bool meet_models(Measurer& measurer, const Range& range, const SearchOptions& options, double most_lost) {
    const auto rounds = measurer.records().rounds.size();
    const auto& records = measurer.records();
    const auto& config = measurer.config();
    while (config.recipe.runner == config::Runner::remote && records.runs.size() < options.max_runs &&
           (config.timeout == 0 || records.seconds() <= config.timeout)) {
        const auto ends = ends_to_run(records, range, most_lost);
        if (ends.empty()) {
            break;
        }
        Round round{.check = Check{range.at(0), range.at(range.last)}, .tests = range.tests};
        while (round.tasks.size() <
               std::min(std::max(options.jobs, ends.size()), options.max_runs - records.runs.size())) {
            round.tasks.push_back({range.at(ends[round.tasks.size() % ends.size()])});
        }
        measurer.measure(std::move(round));
    }
    return records.rounds.size() > rounds;
}

} // namespace

std::vector<const RunRecord*> runs_in(const Records& records, const Range& range) {
    auto runs = records.in_order();
    const auto is_selected = records.rounds_of(range.tests);
    std::erase_if(runs,
                  [&](const RunRecord* run) { return !is_selected(run->round) || !range.position_of(run->revision); });
    return runs;
}

double build_cost_in(const Records& records, const Range& range, const SearchOptions& options) {
    const double measured = records.times(range.at(0), range.tests).build_cost();
    return range.at(0).contains(prebuilt_slot) ? measured : options.build_cost.value_or(measured);
}

RangeState search_range(Measurer& measurer, const Range& range, const SearchOptions& options,
                        const Observer& observer) {
    if (const auto end = measure_ends(measurer, range, options.jobs)) {
        if (range.is_whole) {
            measurer.require(*end, *end == range.at(0) ? "the start" : "the end");
        }
        return {.why_stopped = "An end of " + range.title + " cannot be measured."};
    }
    const auto& records = measurer.records();
    const auto& config = measurer.config();
    for (Fitter fitter;;) {
        meet_models(measurer, range, options, share_lost_in_search);
        auto state = gather(measurer, range, options);
        const auto stop = [&](std::string why) {
            state.why_stopped = std::move(why);
            return std::move(state);
        };
        if (state.keys.empty()) {
            if (!range.is_whole) {
                return stop("An end of " + range.title + " lacks the tests that moved.");
            }
            if (!options.settings.filters.empty()) {
                throw input_error("--filter fits no benchmark that both ends have",
                                  "`regress show` lists a result's names.");
            }
            throw outside_error("the start and the end have no listed test in common",
                                "A test may have been renamed within the range.");
        }
        const auto& posterior = state.posterior.emplace(infer(state.evidence, fitter));
        mark_useless(state, posterior, measurer, range);
        const double build_cost = build_cost_in(records, range, options);
        const auto step =
            next_step(state.evidence, posterior, options.confidence, config.recipe.keep_builds ? 1 : 1 + build_cost);
        if (const auto* outcome = std::get_if<Outcome>(&step)) {
            if (*outcome == Outcome::not_reproduced && meet_models(measurer, range, options, share_lost_in_denial)) {
                continue;
            }
            state.outcome = *outcome;
            return state;
        }
        if (range.is_enough && (std::holds_alternative<Explore>(step) || !std::get<Alternate>(step).test) &&
            range.is_enough(state)) {
            return state;
        }
        const auto runs_left = options.max_runs - std::min(options.max_runs, records.runs.size());
        const std::size_t per_job = config.recipe.runs_in_pairs() || std::holds_alternative<Alternate>(step) ? 2 : 1;
        if (runs_left < per_job) {
            return stop("The budget of runs (--max-runs) is spent.");
        }
        if (config.timeout > 0 && records.seconds() > config.timeout) {
            return stop("The config's timeout has passed.");
        }
        Round round;
        if (const auto* turn = std::get_if<Alternate>(&step)) {
            const auto& broken = state.evidence.broken;
            if (broken.contains(turn->gap.after) || broken.contains(turn->gap.last)) {
                return stop("A commit that worked at first now fails, so the answer cannot be confirmed.");
            }
            round = next_pair(measurer,
                              {range.at(turn->gap.after), range.at(turn->gap.last),
                               turn->test ? identity(*state.keys[*turn->test]) : "", turn->bet},
                              build_cost, options.jobs, runs_left);
        } else {
            const Costs costs{build_cost, [&](std::size_t position) { return measurer.is_built(range.at(position)); },
                              config.recipe.runs_in_pairs()};
            round = exploring_round(
                measurer, range,
                choose_next(state.evidence, posterior, costs, std::min(options.jobs, runs_left / per_job)));
        }
        if (round.tasks.empty()) {
            return stop("No commit that is left can be measured.");
        }
        round.tests = range.tests;
        observer({range, posterior, round});
        measurer.measure(std::move(round));
    }
}

} // namespace regress::bisect
