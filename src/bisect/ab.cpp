#include "bisect/ab.h"

#include "analysis/verdicts/compare.h"
#include "bisect/paired_verdict.h"
#include "model/conditions.h"
#include "model/runs.h"
#include "stats/robust.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

std::size_t runs_spent(const Records& records, const Sides& sides) {
    return static_cast<std::size_t>(std::ranges::count_if(records.runs, [&](const RunRecord& run) {
        return run.round < records.rounds.size() &&
               (records.rounds[run.round].rebuild || records.rounds[run.round].compares(sides));
    }));
}

bool is_open(const Comparison& row) {
    return row.verdict == Verdict::inconclusive && row.is_judged;
}

bool fails_already(std::span<const Comparison> rows, const AbOptions& options) {
    return std::ranges::any_of(rows,
                               [&](const Comparison& row) { return !is_open(row) && options.stop_at.fails(row); });
}

/// What all of one revision's runs say. As in a folder of repeats, the runs in which a series failed are left out.
Run side_of(const Records& records, const Sides& sides, std::size_t which, const AbOptions& options) {
    const auto& revision = sides[which];
    const bool is_base = which == 0;
    Run side;
    const Measurement job{.key = job_key(), .status = Status::failed};
    std::size_t whole_runs = 0;
    std::size_t bad_runs = 0;
    for (const auto& run : records.runs) {
        if (run.revision == revision) {
            for (const auto& [key, value] : run.results) {
                const bool is_pooled = std::ranges::count(run.pooled, key) > 0;
                side.measurements.push_back(
                    {.key = key, .value = value, .flaw = is_pooled ? Flaw::pooled : Flaw::none});
            }
            for (const auto* key : run.failed) {
                side.measurements.push_back({.key = key, .status = Status::failed});
            }
            if (records.is_whole(run)) {
                ++whole_runs;
                bad_runs += !run.has_reported() || std::ranges::count(run.failed, job.key) > 0 ? 1U : 0U;
            }
        }
    }
    merge_repeats(side.measurements);
    std::erase_if(side.measurements, [&](const Measurement& one) { return one.key == job.key; });
    // On the base, one bad run shows that they are not new. A farm loses the odd job by itself.
    if (bad_runs > 0 && !side.measurements.empty() && (is_base || (2 * bad_runs > whole_runs && bad_runs > 1))) {
        side.measurements.push_back(job);
    }
    std::erase_if(side.measurements,
                  [&](const Measurement& one) { return options.is_wanted && !options.is_wanted(one.key); });
    return side;
}

std::size_t reports_of(const Records& records, const Revision& revision) {
    return static_cast<std::size_t>(std::ranges::count_if(
        records.runs, [&](const RunRecord& run) { return run.revision == revision && run.has_reported(); }));
}

/// The models of device on which a revision's harness has reported, if only failures.
std::set<std::string> machines_of(const Records& records, const Revision& revision) {
    std::set<std::string> machines;
    for (const auto& run : records.runs) {
        if (run.revision == revision && run.has_reported()) {
            machines.insert(run.machine());
        }
    }
    return machines;
}

struct Rows {
    std::vector<Comparison> rows;
    bool need_builds = false;
};

Rows judge_all(const Measurer& measurer, const Sides& sides, const config::Settings& settings,
               const AbOptions& options) {
    const auto& records = measurer.records();
    const std::array runs{side_of(records, sides, 0, options), side_of(records, sides, 1, options)};
    const std::array machines{machines_of(records, sides[0]), machines_of(records, sides[1])};
    const auto& recipe = measurer.config().recipe;
    const bool is_remote = recipe.runner == config::Runner::remote;
    auto rows = analysis::unpaired_rows(runs[0], runs[1], settings);
    for (auto& row : rows) {
        if (row.key == job_key()) {
            row.note =
                row.failed_before ? "runs of both sides exit with an error" : "most of its runs exit with an error";
        } else if (std::ranges::any_of(machines, [&](const auto& own) {
                       return is_remote ? !own.contains(machine_of(*row.key)) : own.empty();
                   })) {
            row.verdict = Verdict::inconclusive;
            row.note = is_remote ? "only one side has a result on this device" : "only one side has run";
        }
    }
    std::map<Key, std::size_t, decltype(&key_less)> paired(key_less);
    for (const auto& run : runs) {
        for (const auto& one : run.measurements) {
            paired[one.key] += one.status == Status::ok && !settings.policy(*one.key).ignore ? 1U : 0U;
        }
    }
    std::erase_if(paired, [](const auto& entry) { return entry.second < 2; });
    const auto pairs =
        pairs_in(measurer, sides, [&](std::size_t round) { return records.rounds[round].compares(sides); });
    const double alpha = options.alpha / stats::real(std::max<std::size_t>(1, paired.size() + rows.size()));
    bool need_builds = false;
    for (const auto& entry : paired) {
        const auto* key = entry.first;
        const auto policy = settings.policy(*key);
        const Judging judging{policy, alpha, pairs.weight,
                              recipe.keep_builds && sides[0] != sides[1] && has_luck(key, recipe)};
        const BothPairs own(pairs, key, policy.better);
        auto [row, needs_builds] = judge_in_order(key, own, judging);
        need_builds |= needs_builds;
        heed_outliers(row, records, sides, policy, paired.size());
        // One pair is too few to say that a budget is crossed.
        if (!own.medians.empty() && (row.verdict != Verdict::inconclusive || !policy.budget)) {
            analysis::apply_policy(row, policy);
        }
        rows.push_back(row);
    }
    analysis::weigh_circumstances(rows, runs[0], runs[1], settings);
    return {std::move(rows), need_builds};
}

/// The benchmarks to ask for next. A new selection costs a pair where visits pair with their neighbours, so it is made
/// only once it saves a quarter of the last.
Selection unsettled(const Measurer& measurer, const Sides& sides, std::span<const Comparison> rows) {
    const auto& records = measurer.records();
    std::set<std::string> all;
    std::set<std::string> open;
    for (const auto& row : rows) {
        all.insert(row.key->benchmark);
        if (is_open(row)) {
            open.insert(row.key->benchmark);
        }
    }
    if (open.empty() || !measurer.config().recipe.can_select() || records.selecting() == Selecting::fails ||
        !records.rounds.back().compares(sides)) {
        return {};
    }
    // A model of device that comes for the first time unsettles benchmarks again.
    const auto& last = records.rounds.back().tests;
    const bool serves = last.empty() || std::ranges::includes(last, open);
    return serves && 4 * open.size() > 3 * (last.empty() ? all.size() : last.size())
               ? last
               : Selection(open.begin(), open.end());
}

std::string how_paired(const config::Recipe& recipe) {
    if (recipe.duet) {
        return "in duets on one core";
    }
    if (recipe.runner == config::Runner::remote) {
        return "paired within each model of device";
    }
    return recipe.keep_builds ? "in pairs of random order" : "visiting the two sides in turn";
}

/// What a reader should know of the clocks that the two sides had, and of throttling.
std::vector<std::string> notes_on_conditions(const Records& records, const Sides& sides) {
    // A GPU's boost moves its clock by a percent or two in any case.
    constexpr double notable_clock_change = 0.03;
    std::vector<std::string> notes;
    std::array<RunInfo, 2> pooled;
    std::set<std::string> machines;
    for (std::size_t side = 0; side < sides.size(); ++side) {
        std::vector<Labels> environments;
        std::size_t throttled = 0;
        for (const auto& run : records.runs) {
            if (run.revision != sides[side] || run.results.empty()) {
                continue;
            }
            environments.push_back(run.environment);
            machines.insert(run.machine());
            if (run.environment.contains(throttle_fact) && run.environment.at(throttle_fact) != "no") {
                ++throttled;
            }
        }
        pool_conditions(pooled[side].environment, environments);
        if (throttled > 0 && (side == 0 || sides[0] != sides[1])) {
            const auto& reasons = pooled[side].environment[throttle_fact];
            notes.push_back(fmt::format("The device was throttled in {} of {} of {}{}.", throttled,
                                        text::count(environments.size(), "run"), short_name(sides[side]),
                                        reasons == "yes" ? "" : ": " + text::printable(reasons)));
        }
    }
    const auto before = clock_of(pooled[0]);
    const auto after = clock_of(pooled[1]);
    // Over several models of device, a median clock says only which of them came more often.
    if (before && after && machines.size() == 1 && std::abs(*after - *before) >= notable_clock_change * *before) {
        notes.push_back(fmt::format("The clock was {:.0f} MHz for {}, and {:.0f} MHz for {} ({:+.1f}%), which may be "
                                    "a part of any change.",
                                    *before, short_name(sides[0]), *after, short_name(sides[1]),
                                    100 * (*after / *before - 1)));
    }
    return notes;
}

} // namespace

ComparisonReport comparison_so_far(const Measurer& measurer, const Sides& sides, const config::Settings& settings,
                                   const AbOptions& options) {
    const auto& records = measurer.records();
    const auto& recipe = measurer.config().recipe;
    ComparisonReport report{short_name(sides[0]), short_name(sides[1])};
    if (are_one(records, sides)) {
        report.rows = {{intern({"artifacts", "value"}), Verdict::unchanged, 1, 1, {1, 1, 0}, {}, Basis::exact}};
        report.notes = {"Both revisions build the same artifacts, so nothing was run."};
        return report;
    }
    report.rows = judge_all(measurer, sides, settings, options).rows;
    report.notes = {fmt::format("{}, {}. The intervals hold together {:g} times in 100, however early the runs stop.",
                                text::count(runs_spent(records, sides), "run"), how_paired(recipe),
                                100 * (1 - options.alpha))};
    for (const auto& side : std::set(sides.begin(), sides.end())) {
        const auto lost = static_cast<std::size_t>(std::ranges::count(records.runs, side, &RunRecord::revision)) -
                          records.good_runs(side);
        if (lost > 0) {
            report.notes.push_back(fmt::format("{} of {} gave no results; in the last, {}.", text::count(lost, "run"),
                                               short_name(side), records.last_failure(side).cause));
        }
    }
    std::ranges::move(notes_on_conditions(records, sides), std::back_inserter(report.notes));
    if (sides[0].prebuilt.has_value()) {
        report.notes.emplace_back("Both sides are prebuilt.");
    }
    const auto advice = fails_already(report.rows, options) ? "It stopped at the first verdict that fails the gate."
                                                            : quieter_advice(recipe);
    if (!advice.empty() && std::ranges::any_of(report.rows, is_open)) {
        report.notes.push_back(advice);
    }
    analysis::conclude(report);
    return report;
}

ComparisonReport compare_revisions(Measurer& measurer, const Sides& sides, const config::Settings& settings,
                                   const AbOptions& options, const AbObserver& observer) {
    const auto& config = measurer.config();
    const auto& records = measurer.records();
    while (!are_one(records, sides)) {
        const auto [rows, need_builds] = judge_all(measurer, sides, settings, options);
        const auto open = static_cast<std::size_t>(std::ranges::count_if(rows, is_open));
        const bool is_late = config.timeout > 0 && records.seconds() > config.timeout;
        const bool has_both = std::min(reports_of(records, sides[0]), reports_of(records, sides[1])) >= 2;
        const auto runs = runs_spent(records, sides);
        if ((has_both && (open == 0 || fails_already(rows, options) || is_late)) || runs + 2 > options.max_runs) {
            break;
        }
        observer(open);
        const auto last = records.rounds.empty() ? Selection{} : records.rounds.back().tests;
        const double build_cost = options.build_cost.value_or(records.times(sides[0], last).build_cost());
        if (need_builds) {
            measurer.discard_builds(sides);
        }
        auto round = next_pair(
            measurer, {sides[0], sides[1]},
            {runs_a_visit(measurer.share_build(sides) ? 0 : build_cost), options.jobs, options.max_runs - runs});
        round.tests = has_both ? unsettled(measurer, sides, rows) : Selection{};
        measurer.measure(std::move(round));
        // A harness that says which benchmarks failed has given a verdict, and no error.
        for (const auto& [side, role] : {std::pair(&sides[0], "the base"), {&sides[1], "the new revision"}}) {
            const auto failure = records.failure_of(*side);
            if (failure && (failure->is_of_build || records.good_runs(*side) > 0 || reports_of(records, *side) < 2)) {
                measurer.fail(*side, role);
            }
        }
    }
    return comparison_so_far(measurer, sides, settings, options);
}

} // namespace regress::bisect
