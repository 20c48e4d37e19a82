#include "bisect/paired_estimate.h"

#include "analysis/verdicts/verdict.h"
#include "bisect/outliers.h"
#include "stats/distributions.h"
#include "stats/luck.h"
#include "stats/robust.h"
#include "stats/sequential.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

/// A move on a series' scale, and the interval that may prove it.
struct Proof {
    double before = 0;
    double change = 0;
    double margin = 0;
    double p_value = 1;
};

/// Each look has a share of the error rate, and those add up to 1.
Proof at_look(double before, const stats::Estimate& change, std::size_t look, double alpha) {
    const double share = 1 / stats::real(look * (look + 1));
    return {before, change.value, stats::student_quantile(1 - share * alpha / 2, change.degrees) * change.error,
            std::min(1.0, change.p_value() / share)};
}

/// One benchmark's pairs so far.
class Look {
public:
    Look(Key key, std::span<const PairValues> pairs, const Judging& judging)
        : pairs_(pairs), judging_(judging), scale_(scale_of(pairs, judging.policy.better)),
          differences_(differences_on(scale_, pairs)) {
        for (const auto& pair : pairs) {
            before_ += scale_.to(pair.values[0]) / stats::real(pairs.size());
        }
        if (judging.visits) {
            visits_ = over_visits(key, scale_, pairs, *judging.visits);
        }
    }

    [[nodiscard]] Judged judge(Key key) const {
        Judged judged{
            {{.key = key, .basis = Basis::paired_runs, .base_trials = pairs_.size(), .next_trials = pairs_.size()}},
            plain_estimate()};
        auto& row = judged.row;
        auto proof = judging_.aim == Aim::precision ? planned_proof() : sequential_proof();
        row.shown = shown_by(proof);
        // A change that the runs show is one between two builds. To be the commits', it must be beyond their luck too.
        if (judging_.shares_luck && (row.shown == Shown::worse || row.shown == Shown::better)) {
            const BuildPairs builds(scale_, pairs_);
            const auto across = at_look(before_, stats::across_builds(builds.means, stats::usual_luck),
                                        builds.means.size(), judging_.alpha);
            proof = {before_, across.change, std::max(proof.margin, across.margin),
                     std::max(proof.p_value, across.p_value)};
            if (shown_by(proof) != row.shown) {
                row.shown = Shown::unclear;
                row.add(Concern::build_luck, {stats::real(2 * builds.means.size())});
            }
            judged.needs_builds =
                has_told_all(builds) && (row.shown == Shown::unclear || judging_.aim == Aim::precision);
        } else if (judging_.aim == Aim::precision) {
            proof.margin = margin_alone(planned_estimate());
        }
        row.p_value = proof.p_value;
        if (row.shown == Shown::unclear && judging_.aim == Aim::losses) {
            proof = {before_, judged.plain.value, margin_alone(judged.plain)};
            row.shown = shown_by(proof) == Shown::same ? Shown::same : Shown::unclear;
        } else if (row.shown == Shown::unclear) {
            row.runs_needed = runs_needed(proof);
        }
        row.move = scale_.move(proof.before, proof.before + proof.change,
                               std::isfinite(proof.margin) ? std::optional(proof.margin) : std::nullopt);
        row.base = row.move.before;
        row.next = row.move.after;
        row.error = judged.plain.error;
        return judged;
    }

private:
    static analysis::Scale scale_of(std::span<const PairValues> pairs, Better better) {
        std::vector<double> values;
        for (const auto& pair : pairs) {
            values.insert(values.end(), pair.values.begin(), pair.values.end());
        }
        return {values, better};
    }

    [[nodiscard]] double least() const { return std::log1p(judging_.policy.min_effect); }

    [[nodiscard]] double margin_alone(const stats::Estimate& estimate) const {
        return estimate.error * stats::student_quantile((1 + judging_.confidence) / 2, estimate.degrees);
    }

    [[nodiscard]] stats::Estimate plain_estimate() const {
        auto estimate = stats::trimmed_mean(differences_, judging_.weight);
        // On a busy machine the visits' best runs say more than their means, once there are enough to show their
        // spread.
        constexpr double enough_degrees = 3;
        if (visits_ && (estimate.degrees < enough_degrees || visits_->change.margin() < estimate.margin())) {
            return visits_->change;
        }
        if (judging_.shares_luck) {
            estimate.error =
                std::hypot(estimate.error,
                           stats::usual_luck.over_pairs(0, stats::real(BuildPairs(scale_, pairs_).means.size())).error);
        }
        return estimate;
    }

    /// Runs that stop at a wanted width stop sooner where their spread happens to look small. The degrees of freedom of
    /// the first pairs alone make up for that (after Stein 1945).
    [[nodiscard]] stats::Estimate planned_estimate() const {
        auto estimate = stats::trimmed_mean(differences_, judging_.weight);
        constexpr double degrees_of_first_pairs = 5; // of ten, with two trimmed at each end
        estimate.degrees = std::min(estimate.degrees, degrees_of_first_pairs);
        return estimate;
    }

    [[nodiscard]] Proof planned_proof() const {
        const auto estimate = planned_estimate();
        const double p_value = estimate.error > 0 ? estimate.p_value() : (estimate.value == 0 ? 1 : 0);
        return {before_, estimate.value,
                estimate.error * stats::student_quantile(1 - judging_.alpha / 2, estimate.degrees), p_value};
    }

    /// A busy machine makes a few pairs wild, which a trimmed mean passes over. It is looked at each time that the
    /// pairs have grown by half.
    [[nodiscard]] std::optional<Proof> trimmed_proof(double alpha) const {
        std::size_t look = 0;
        std::size_t count = 0;
        for (std::size_t next = 12; next <= differences_.size(); next += next / 2) {
            count = next;
            ++look;
        }
        const auto estimate =
            look == 0
                ? stats::Estimate{}
                : stats::trimmed_mean({differences_.begin(), differences_.begin() + static_cast<std::ptrdiff_t>(count)},
                                      judging_.weight);
        return estimate.error > 0 ? std::optional(at_look(before_, estimate, look, alpha)) : std::nullopt;
    }

    [[nodiscard]] std::optional<Proof> visits_proof(double alpha) const {
        return visits_ && visits_->look > 0
                   ? std::optional(at_look(visits_->before, visits_->change, visits_->look, alpha))
                   : std::nullopt;
    }

    /// The sharper of two tests, which have half of the error rate each: one that assumes next to nothing, and one that
    /// suits how the pairs were made.
    [[nodiscard]] Proof sequential_proof() const {
        const double alpha = judging_.alpha / 2;
        const auto interval = stats::anytime_interval(differences_, alpha, judging_.weight);
        const auto suited = visits_ ? visits_proof(alpha) : trimmed_proof(alpha);
        auto proof = suited && suited->margin < interval.margin
                         ? *suited
                         : Proof{before_, interval.mean, interval.margin, interval.p_value};
        proof.p_value = std::min(1.0, 2 * proof.p_value);
        return proof;
    }

    /// Whether the latest builds have been run until the runs' noise is no more than their luck.
    [[nodiscard]] bool has_told_all(const BuildPairs& builds) const {
        constexpr double most_pairs = 30;
        const double error = stats::trimmed_mean(differences_, judging_.weight).error;
        const double needed =
            stats::real(pairs_.size()) * stats::square(error / stats::usual_luck.over_pairs(0, 1).error);
        return builds.is_spent() && stats::real(builds.on_latest) >= std::min(most_pairs, needed);
    }

    [[nodiscard]] Shown shown_by(const Proof& proof) const {
        const double size = std::abs(proof.change);
        if (size > proof.margin && size >= least()) {
            return proof.change > 0 ? Shown::worse : Shown::better;
        }
        return size + proof.margin <= least() ? Shown::same : Shown::unclear;
    }

    [[nodiscard]] std::size_t runs_needed(const Proof& proof) const {
        const double size = std::abs(proof.change);
        const double needed =
            stats::trials_to_detect(std::max({size, least() - size, 1e-4}), std::sqrt(stats::variance(differences_)));
        return std::max(pairs_.size() + 2, static_cast<std::size_t>(std::min(needed / judging_.weight, 1e6)));
    }

    std::span<const PairValues> pairs_;
    const Judging& judging_;
    analysis::Scale scale_;
    std::vector<double> differences_;
    double before_ = 0;
    std::optional<VisitEstimate> visits_;
};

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
    auto by_median = Look(key, std::span(pairs.medians).first(count), with_share(1 - mean_share)).judge(key);
    const auto& typical = by_median.row;
    if (pairs.means.empty() || typical.shown == Shown::worse || !has_mean_moved_apart(pairs, count, judging.policy)) {
        return by_median;
    }
    auto by_mean = Look(mean_key(key), std::span(pairs.means).first(count), with_share(mean_share)).judge(key);
    auto& mean = by_mean.row;
    mean.add(Concern::judged_by_mean, {typical.move.change.value_or(0)});
    // A better mean must not settle a benchmark whose median may yet prove worse. A gate follows whichever looks worse.
    const bool speaks = mean.shown == Shown::worse || typical.shown == Shown::same ||
                        (typical.shown == Shown::better && mean.move.worse && mean.shown != Shown::same) ||
                        (judging.aim == Aim::losses && mean.loss() > std::max(typical.loss(), analysis::large_loss));
    return speaks ? by_mean : by_median;
}

} // namespace

Judged judge_in_order(Key key, const BothPairs& pairs, const Judging& judging) {
    if (pairs.medians.empty()) {
        return {{{.key = key}}};
    }
    auto latest = judge_both(key, pairs, pairs.medians.size(), judging);
    // Later looks differ little from their neighbours, so not all are gone over again.
    for (std::size_t count = 1;
         count < pairs.medians.size() && latest.row.shown == Shown::unclear && judging.aim != Aim::precision;
         count += 1 + count / 16) {
        if (auto earlier = judge_both(key, pairs, count, judging); earlier.row.shown != Shown::unclear) {
            return earlier;
        }
    }
    return latest;
}

void add_outliers(Comparison& row, const Records& records, const Sides& sides, const config::Policy& policy,
                  std::size_t tests) {
    SideValues values;
    for (const auto* run : records.in_order()) {
        const auto side = std::ranges::find(sides, run->revision);
        if (const auto figure = run->figure(row.key); figure && *figure > 0 && side != sides.end()) {
            values[side == sides.begin() ? 0 : 1].push_back(std::log(*figure));
        }
    }
    const auto band = band_of_outliers(values, std::max(analysis::small_move, std::log1p(policy.min_effect)), tests);
    if (!band || (row.shown != Shown::same && row.shown != Shown::unclear)) {
        return;
    }
    const auto worse = [&](const std::vector<double>& side) {
        return std::ranges::count_if(side, [&](double value) {
            return policy.better == Better::lower ? value > band->high : value < band->low;
        });
    };
    if (worse(values[1]) > 1) {
        row.add(Concern::some_runs_worse, {static_cast<double>(worse(values[1])), stats::real(values[1].size()),
                                           static_cast<double>(worse(values[0])), stats::real(values[0].size())});
    }
}

} // namespace regress::bisect
