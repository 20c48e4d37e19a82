#include "bisect/ab.h"

#include "analysis/compare.h"
#include "bisect/pairs.h"
#include "stats/effects.h"
#include "stats/robust.h"
#include "stats/sequential.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

/// `alpha` is this benchmark's share of the error rate.
Comparison judge_pairs(Key key, std::span<const PairValues> pairs, double weight, const config::Policy& policy,
                       double alpha) {
    std::vector<double> values;
    for (const auto& pair : pairs) {
        values.insert(values.end(), pair.values.begin(), pair.values.end());
    }
    const analysis::Scale scale(values, policy.better);
    std::vector<double> bases;
    std::vector<double> differences;
    for (const auto& pair : pairs) {
        bases.push_back(scale.to(pair.values[0]));
        differences.push_back(scale.to(pair.values[1]) - bases.back());
    }
    const auto interval = stats::anytime_interval(differences, alpha, weight);
    const double before = stats::mean(bases);
    Comparison row{.key = key,
                   .move = scale.move(before, before + interval.mean,
                                      std::isfinite(interval.margin) ? std::optional(interval.margin) : std::nullopt),
                   .p_value = interval.p_value,
                   .basis = Basis::paired_runs,
                   .base_trials = pairs.size(),
                   .next_trials = pairs.size()};
    row.base = row.move.before;
    row.next = row.move.after;
    const double size = std::abs(interval.mean);
    const double least = std::log1p(policy.min_effect);
    if (size > interval.margin && size >= least) {
        row.verdict = interval.mean > 0 ? Verdict::regressed : Verdict::improved;
        if (!policy.reports(row.move.after - row.move.before)) {
            row.verdict = Verdict::unchanged;
            row.note = "moved in a direction that is not judged";
        }
    } else if (size + interval.margin <= least) {
        row.verdict = Verdict::unchanged;
    } else {
        const double needed =
            stats::trials_to_detect(std::max({size, least - size, 1e-4}), std::sqrt(stats::variance(differences)));
        row.runs_needed = std::max(pairs.size() + 2, static_cast<std::size_t>(std::min(needed / weight, 1e6)));
    }
    return row;
}

std::size_t runs_spent(const Records& records, const Sides& sides) {
    return static_cast<std::size_t>(std::ranges::count_if(records.runs, [&](const RunRecord& run) {
        return run.round < records.rounds.size() &&
               (records.rounds[run.round].rebuild || records.rounds[run.round].compares(sides));
    }));
}

std::vector<Comparison> judge_all(const Measurer& measurer, const Sides& sides, const config::Settings& settings,
                                  const AbOptions& options) {
    const auto& records = measurer.records();
    std::map<Key, std::array<std::vector<double>, 2>, decltype(&key_less)> by_key(key_less);
    std::array<std::set<std::string>, 2> machines;
    std::set<Key> failing;
    for (const auto& run : records.runs) {
        if (run.revision == sides[1]) {
            failing.insert(run.failed.begin(), run.failed.end());
        }
        for (std::size_t side = 0; side < sides.size(); ++side) {
            if (run.revision == sides[side]) {
                if (!run.results.empty() || !run.failed.empty()) {
                    machines[side].insert(run.machine());
                }
                std::ranges::for_each(run.results,
                                      [&](const auto& result) { by_key[result.first][side].push_back(result.second); });
            }
        }
    }
    std::erase_if(by_key, [&](const auto& entry) {
        return settings.policy(*entry.first).ignore || (options.is_wanted && !options.is_wanted(entry.first));
    });
    const bool is_remote = measurer.config().recipe.runner == config::Runner::remote;
    const auto pairs =
        pairs_in(measurer, sides, [&](std::size_t round) { return records.rounds[round].compares(sides); });
    std::vector<Comparison> rows;
    for (const auto& [key, values] : by_key) {
        const auto& [base, next] = values;
        Comparison row{key};
        if (base.empty() || next.empty()) {
            (base.empty() ? row.next : row.base) = median(base.empty() ? next : base);
            const auto& others = machines[base.empty() ? 0 : 1];
            if (is_remote ? others.contains(machine_of(*key)) : !others.empty()) {
                row.verdict =
                    base.empty() ? Verdict::added : (failing.contains(key) ? Verdict::failed : Verdict::removed);
            } else {
                row.note = is_remote ? "only one side has a result on this device" : "only one side has run";
            }
        }
        const auto policy = settings.policy(*key);
        const auto own = pairs.of(key, policy.better);
        // A verdict stands from the first look that reached it.
        for (std::size_t count = 1; count <= own.size() && row.verdict == Verdict::inconclusive; ++count) {
            row = judge_pairs(key, std::span(own).first(count), pairs.weight, policy,
                              options.alpha / stats::real(by_key.size()));
        }
        rows.push_back(row);
    }
    return rows;
}

/// The benchmarks to ask for next. A new selection costs a pair where visits pair with their neighbours, so it is made
/// only once it saves a quarter of the last.
Selection unsettled(const Measurer& measurer, const Sides& sides, std::span<const Comparison> rows) {
    const auto& records = measurer.records();
    std::set<std::string> all;
    std::set<std::string> open;
    for (const auto& row : rows) {
        all.insert(row.key->benchmark);
        if (row.verdict == Verdict::inconclusive) {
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
    report.rows = judge_all(measurer, sides, settings, options);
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
    if (sides[0].contains(prebuilt_slot)) {
        report.notes.emplace_back("Both sides are prebuilt.");
    }
    const auto has = [&](Verdict verdict) {
        return std::ranges::count(report.rows, verdict, &Comparison::verdict) > 0;
    };
    const auto advice = std::ranges::any_of(options.stop_at, has)
                            ? "It stopped at the first verdict that fails the gate."
                            : quieter_advice(recipe);
    if (!advice.empty() && has(Verdict::inconclusive)) {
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
        const auto rows = judge_all(measurer, sides, settings, options);
        const auto open =
            static_cast<std::size_t>(std::ranges::count(rows, Verdict::inconclusive, &Comparison::verdict));
        const bool has_failed =
            std::ranges::any_of(rows, [&](const Comparison& row) { return options.stop_at.contains(row.verdict); });
        const bool is_late = config.timeout > 0 && records.seconds() > config.timeout;
        const bool has_both = std::min(records.good_runs(sides[0]), records.good_runs(sides[1])) >= 2;
        const auto runs = runs_spent(records, sides);
        if ((has_both && (open == 0 || has_failed || is_late)) || runs + 2 > options.max_runs) {
            break;
        }
        observer(open);
        const auto last = records.rounds.empty() ? Selection{} : records.rounds.back().tests;
        auto round = next_pair(measurer, {sides[0], sides[1]},
                               options.build_cost.value_or(records.times(sides[0], last).build_cost()), options.jobs,
                               options.max_runs - runs);
        round.tests = has_both ? unsettled(measurer, sides, rows) : Selection{};
        measurer.measure(std::move(round));
        measurer.require(sides[0], "the base");
        measurer.require(sides[1], "the new revision");
    }
    return comparison_so_far(measurer, sides, settings, options);
}

} // namespace regress::bisect
