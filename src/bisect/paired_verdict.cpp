#include "bisect/paired_verdict.h"

#include "analysis/verdicts/compare.h"
#include "bisect/outliers.h"
#include "stats/distributions.h"
#include "stats/luck.h"
#include "stats/robust.h"
#include "stats/sequential.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

/// A change that the runs show is one between two builds. To be the commits', it must be beyond their luck too.
Judged beyond_luck(Comparison row, const analysis::Scale& scale, double before, std::span<const PairValues> pairs,
                   double margin, const Judging& judging) {
    const BuildPairs builds(scale, pairs);
    const auto change = stats::across_builds(builds.means, stats::usual_luck);
    // Each pair of builds brings another look. These shares of the error rate add up to 1.
    const double looks = stats::real(builds.means.size());
    const double share = 1 / (looks * (looks + 1));
    margin = std::max(margin, stats::student_quantile(1 - share * judging.alpha / 2, change.degrees) * change.error);
    const double size = row.move.worse ? change.value : -change.value;
    row.move = scale.move(before, before + change.value, margin);
    row.next = row.move.after;
    row.p_value = std::max(row.p_value.value_or(0), std::min(1.0, change.p_value() / share));
    if (size > margin && size >= std::log1p(judging.policy.min_effect)) {
        return {row};
    }
    row.verdict = Verdict::inconclusive;
    row.note = fmt::format("the luck of {} could make this", text::count(2 * builds.means.size(), "build"));
    return {row, builds.is_spent()};
}

Judged judge_pairs(Key key, std::span<const PairValues> pairs, const Judging& judging) {
    const auto& policy = judging.policy;
    std::vector<double> values;
    for (const auto& pair : pairs) {
        values.insert(values.end(), pair.values.begin(), pair.values.end());
    }
    const analysis::Scale scale(values, policy.better);
    std::vector<double> bases;
    std::ranges::transform(pairs, std::back_inserter(bases),
                           [&](const PairValues& pair) { return scale.to(pair.values[0]); });
    const auto differences = differences_on(scale, pairs);
    const auto interval = stats::anytime_interval(differences, judging.alpha, judging.weight);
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
        return judging.shares_luck ? beyond_luck(row, scale, before, pairs, interval.margin, judging) : Judged{row};
    }
    if (size + interval.margin <= least) {
        row.verdict = Verdict::unchanged;
    } else {
        const double needed =
            stats::trials_to_detect(std::max({size, least - size, 1e-4}), std::sqrt(stats::variance(differences)));
        row.runs_needed = std::max(pairs.size() + 2, static_cast<std::size_t>(std::min(needed / judging.weight, 1e6)));
    }
    return {row};
}

/// Whether the median cannot speak for the mean. A large gap counts before the pairs can prove it.
bool has_mean_moved_apart(const BothPairs& pairs, std::size_t count, const config::Policy& policy) {
    const auto excess = stats::trimmed_mean(pairs.excesses(count), pairs.weight);
    return std::abs(excess.value) >
           std::max(std::log1p(policy.min_effect), std::min(analysis::small_move, moved_z * excess.error));
}

/// Judges the first `count` pairs by their medians, unless those hide what the means show.
Judged judge_both(Key key, const BothPairs& pairs, std::size_t count, const Judging& judging) {
    const auto with_share = [&](double share) {
        auto own = judging;
        own.alpha *= share;
        return own;
    };
    // The mean seldom decides, so it takes little of the error rate from the median.
    const double mean_share = pairs.means.empty() ? 0 : 0.1;
    auto by_median = judge_pairs(key, std::span(pairs.medians).first(count), with_share(1 - mean_share));
    const auto& typical = by_median.row;
    if (pairs.means.empty() || typical.verdict == Verdict::regressed ||
        !has_mean_moved_apart(pairs, count, judging.policy)) {
        return by_median;
    }
    auto by_mean = judge_pairs(key, std::span(pairs.means).first(count), with_share(mean_share));
    auto& mean = by_mean.row;
    mean.note =
        fmt::format("the mean of its iterations; their median moved {:+.1f}%", 100 * typical.move.change.value_or(0));
    // A better mean must not settle a benchmark whose median may yet prove worse.
    const bool speaks = mean.verdict == Verdict::regressed || typical.verdict == Verdict::unchanged ||
                        (typical.verdict == Verdict::improved && mean.move.worse && mean.verdict != Verdict::unchanged);
    return speaks ? by_mean : by_median;
}

} // namespace

Judged judge_in_order(Key key, const BothPairs& pairs, const Judging& judging) {
    Judged judged{{key}};
    for (std::size_t count = 1; count <= pairs.medians.size() && judged.row.verdict == Verdict::inconclusive; ++count) {
        judged = judge_both(key, pairs, count, judging);
    }
    return judged;
}

void heed_outliers(Comparison& row, const Records& records, const Sides& sides, const config::Policy& policy,
                   std::size_t tests) {
    SideValues values;
    for (const auto* run : records.in_order()) {
        const auto side = std::ranges::find(sides, run->revision);
        if (const auto figure = run->figure(row.key); figure && *figure > 0 && side != sides.end()) {
            values[side == sides.begin() ? 0 : 1].push_back(std::log(*figure));
        }
    }
    const auto band = band_of_outliers(values, std::max(analysis::small_move, std::log1p(policy.min_effect)), tests);
    if (!band || (row.verdict != Verdict::unchanged && row.verdict != Verdict::inconclusive)) {
        return;
    }
    const auto worse = [&](const std::vector<double>& side) {
        return std::ranges::count_if(side, [&](double value) {
            return policy.better == Better::lower ? value > band->high : value < band->low;
        });
    };
    if (worse(values[1]) > 1) {
        row.verdict = Verdict::inconclusive;
        row.runs_needed = {};
        row.note =
            fmt::format("{} of {} new runs are far worse than the rest, and {} of {} before; `bisect` tests that",
                        worse(values[1]), values[1].size(), worse(values[0]), values[0].size());
    }
}

} // namespace regress::bisect
