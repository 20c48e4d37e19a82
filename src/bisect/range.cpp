#include "bisect/range.h"

#include "bisect/decision.h"
#include "bisect/farm.h"
#include "bisect/gather.h"
#include "bisect/known_noise.h"
#include "bisect/outliers.h"
#include "bisect/pairs.h"
#include "bisect/search.h"

#include <algorithm>

namespace regress::bisect {
namespace {

// Two runs at each end are the least that say anything about the noise.
constexpr std::size_t first_runs = 2;

/// Gives the end that cannot be measured, if there is one.
std::optional<Revision> measure_ends(Measurer& measurer, const Range& range, const SearchOptions& options) {
    const auto& records = measurer.records();
    const Sides ends{range.at(0), range.at(range.last)};
    const auto wanted = measurer.config().is_of_noise && range.is_whole
                            ? std::min(runs_to_show_a_share, options.max_runs / 2)
                            : first_runs;
    const auto needs_runs = [&](const Revision& end) {
        return std::ranges::count_if(runs_in(records, range), [&](const RunRecord* run) {
                   return run->revision == end && (!measurer.config().recipe.duet || !run->node.empty());
               }) < static_cast<std::ptrdiff_t>(wanted);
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
            auto round = next_pair(measurer, {ends[0], ends[1]},
                                   {.jobs = is_remote ? options.jobs : first_runs, .most_runs = 2 * first_runs});
            round.tests = range.tests;
            measurer.measure(std::move(round));
            continue;
        }
        for (const auto& end : measurer.is_built(ends[1]) ? Sides{ends[1], ends[0]} : ends) {
            if (needs_runs(end)) {
                const auto runs = std::max(wanted, runs_a_visit(build_cost_in(records, range, options)));
                measurer.measure(
                    {.tasks = {std::vector(runs, end)}, .check = Check{ends[0], ends[1]}, .tests = range.tests});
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
        if (!posterior.has_measured(position) && (!is_remote || machines.contains(run->machine())) &&
            ++runs_at[position] >= first_runs) {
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

/// Whether a search takes a kept build for spent once it has been run enough. Runs in pairs have no use alone.
bool may_renew(const config::Recipe& recipe) {
    return recipe.keep_builds && !recipe.runs_in_pairs();
}

/// What carries out a step that is no outcome, in at most `runs_left` runs.
Round round_for(const Step& step, Measurer& measurer, const Range& range, const RangeState& state,
                const SearchOptions& options, std::size_t runs_left) {
    const auto& recipe = measurer.config().recipe;
    if (const auto* turn = std::get_if<Alternate>(&step)) {
        const Sides sides{range.at(turn->gap.after), range.at(turn->gap.last)};
        if (turn->renews && recipe.keep_builds) {
            measurer.discard_builds(sides);
        }
        return next_pair(measurer,
                         {sides[0], sides[1], turn->test ? identity(*state.keys[*turn->test]) : "", turn->bet},
                         {turn->visit_runs, options.jobs, runs_left, turn->stays});
    }
    if (const auto* more = std::get_if<Prolong>(&step)) {
        return {.tasks = {std::vector(std::min(more->runs, runs_left), range.at(range.last))},
                .check = Check{range.at(0), range.at(range.last)}};
    }
    const auto& posterior = state.posterior.value();
    const auto spent =
        may_renew(recipe) ? spent_builds(state.evidence.tests[posterior.leading[0]]) : std::set<std::size_t>{};
    // With one checkout, leaving a commit too soon may cost a wrong turn, a failed test and the way back.
    const double builds_at_stake = recipe.keep_builds ? 1 : 4;
    const Costs costs{
        builds_at_stake * build_cost_in(measurer.records(), range, options),
        [&](std::size_t position) { return !spent.contains(position) && measurer.is_ready(range.at(position)); },
        recipe.runs_in_pairs()};
    const auto count = std::min(options.jobs, runs_left / (recipe.runs_in_pairs() ? 2 : 1));
    const auto positions = choose_next(state.evidence, posterior, costs, count);
    for (const auto position : positions) {
        if (spent.contains(position)) {
            measurer.discard_build(range.at(position));
        }
    }
    return exploring_round(measurer, range, positions);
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
    return range.at(0).prebuilt.has_value() ? measured : options.build_cost.value_or(measured);
}

RangeState search_range(Measurer& measurer, const Range& range, const SearchOptions& options,
                        const Observer& observer) {
    if (const auto end = measure_ends(measurer, range, options)) {
        if (range.is_whole) {
            measurer.require(*end, *end == range.at(0) ? "the start" : "the end");
        }
        return {.why_stopped = "An end of " + range.title + " cannot be measured."};
    }
    const auto& records = measurer.records();
    const auto& config = measurer.config();
    const auto switch_cost = [&](const Gap& gap) {
        const bool is_free =
            config.recipe.keep_builds || measurer.share_build({range.at(gap.after), range.at(gap.last)});
        return is_free ? 0 : build_cost_in(records, range, options);
    };
    // What failed for an earlier process may have been mended since, so each side of a pair is tried once more.
    const auto last_to_retry = records.rounds.size() + 1;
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
        const auto& posterior = state.posterior.emplace(
            may_renew(config.recipe) ? infer(within_luck(state.evidence), fitter) : infer(state.evidence, fitter));
        mark_useless(state, posterior, measurer, range);
        if (!bands_of_outliers(state).empty()) {
            return stop("Only some runs of the end differ.");
        }
        const auto step = next_step(state.evidence, posterior, {options.confidence, switch_cost});
        const auto* turn = std::get_if<Alternate>(&step);
        if (const auto* outcome = std::get_if<Outcome>(&step)) {
            if (*outcome == Outcome::not_reproduced && meet_models(measurer, range, options, share_lost_in_denial)) {
                continue;
            }
            state.outcome = *outcome;
            return state;
        }
        if ((turn == nullptr || !turn->test) && range.is_enough && range.is_enough(state)) {
            return state;
        }
        const auto runs_left = options.max_runs - std::min(options.max_runs, records.runs.size());
        const std::size_t per_job = config.recipe.runs_in_pairs() || turn != nullptr ? 2 : 1;
        if (runs_left < per_job) {
            return stop("The budget of runs (--max-runs) is spent.");
        }
        if (config.timeout > 0 && records.seconds() > config.timeout) {
            return stop("The config's timeout has passed.");
        }
        const auto& broken = state.evidence.broken;
        const bool needs_broken = turn != nullptr
                                      ? broken.contains(turn->gap.after) || broken.contains(turn->gap.last)
                                      : std::holds_alternative<Prolong>(step) && broken.contains(range.last);
        if (needs_broken && records.rounds.size() > last_to_retry) {
            return stop("A commit that worked at first now fails, so the answer cannot be confirmed.");
        }
        auto round = round_for(step, measurer, range, state, options, runs_left);
        if (round.tasks.empty()) {
            return stop("No commit that is left can be measured.");
        }
        round.tests = range.tests;
        observer({range, posterior, round});
        measurer.measure(std::move(round));
    }
}

} // namespace regress::bisect
