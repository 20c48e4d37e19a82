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

std::vector<Comparison> judge_all(const Records& records, const Sides& sides, const config::Settings& settings,
                                  double alpha) {
    std::map<Key, std::array<std::vector<double>, 2>, decltype(&key_less)> by_key(key_less);
    for (const auto& run : records.runs) {
        for (const auto& [key, value] : run.results) {
            for (std::size_t side = 0; side < sides.size(); ++side) {
                if (run.revision == sides[side] && !settings.policy(*key).ignore) {
                    by_key[key][side].push_back(value);
                }
            }
        }
    }
    const auto pairs = pairs_in(records, sides, [&](std::size_t round) { return !records.rounds[round].rebuild; });
    std::vector<Comparison> rows;
    for (const auto& [key, values] : by_key) {
        const auto& [base, next] = values;
        Comparison row{key};
        if (base.empty() || next.empty()) {
            row.verdict = base.empty() ? Verdict::added : Verdict::removed;
            (base.empty() ? row.next : row.base) = median(base.empty() ? next : base);
        }
        const auto policy = settings.policy(*key);
        const auto own = pairs.of(key, policy.better);
        // A verdict stands from the first look that reached it.
        for (std::size_t count = 1; count <= own.size() && row.verdict == Verdict::inconclusive; ++count) {
            row =
                judge_pairs(key, std::span(own).first(count), pairs.weight, policy, alpha / stats::real(by_key.size()));
        }
        rows.push_back(row);
    }
    return rows;
}

} // namespace

ComparisonReport compare_revisions(Measurer& measurer, const config::Settings& settings, const AbOptions& options,
                                   const AbObserver& observer) {
    const auto& config = measurer.config();
    const auto& records = measurer.records();
    const auto sides = ends_of(config);
    ComparisonReport report{config.start.substr(0, 12), config.end.substr(0, 12)};
    if (ends_are_one(measurer)) {
        report.rows = {{intern({"artifacts", "value"}), Verdict::unchanged, 1, 1, {1, 1, 0}, {}, Basis::exact}};
        report.notes = {"Both revisions build the same artifacts, so nothing was run."};
        return report;
    }
    for (;;) {
        report.rows = judge_all(records, sides, settings, options.alpha);
        const auto open =
            static_cast<std::size_t>(std::ranges::count(report.rows, Verdict::inconclusive, &Comparison::verdict));
        const auto runs = records.runs.size();
        const bool has_both = std::min(records.good_runs(sides[0]), records.good_runs(sides[1])) >= 2;
        if ((open == 0 && has_both) || runs + 2 > options.max_runs ||
            (has_both && config.timeout > 0 && records.times().total > config.timeout)) {
            break;
        }
        observer(open);
        measurer.measure(next_pair(measurer, {sides[0], sides[1]},
                                   options.build_cost.value_or(records.times().build_cost()), 1,
                                   options.max_runs - runs));
        measurer.require(sides[0], "the base");
        measurer.require(sides[1], "the new revision");
    }
    report.notes = {fmt::format("{}, {}. The intervals hold together {:g} times in 100, however early the runs stop.",
                                text::count(records.runs.size(), "run"),
                                config.recipe.duet          ? "in duets on one core"
                                : config.recipe.keep_builds ? "in pairs of random order"
                                                            : "visiting the two revisions in turn",
                                100 * (1 - options.alpha))};
    if (const auto advice = quieter_advice(config.recipe);
        !advice.empty() && std::ranges::count(report.rows, Verdict::inconclusive, &Comparison::verdict) > 0) {
        report.notes.push_back(advice);
    }
    analysis::conclude(report);
    return report;
}

} // namespace regress::bisect
