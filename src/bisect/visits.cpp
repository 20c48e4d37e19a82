#include "bisect/visits.h"

#include "analysis/verdicts/verdict.h"
#include "stats/luck.h"
#include "stats/robust.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

/// The visits of a series, on its scale.
struct PairedVisits {
    std::vector<double> bases;
    std::vector<double> differences;
    stats::Spread of_runs;
    double share_of_runs = 0; ///< the part of a run's variance that is left in a visit's mean

    PairedVisits(Key key, const analysis::Scale& scale, std::span<const PairValues> pairs) {
        std::set<const RunRecord*> seen;
        for (const auto& pair : pairs) {
            std::array<double, 2> means{};
            for (std::size_t side = 0; side < means.size(); ++side) {
                std::vector<double> values;
                for (const auto* run : pair.runs.at(side)) {
                    if (const auto figure = run->figure(key)) {
                        values.push_back(scale.to(*figure));
                    }
                }
                // The first run after a build is often slow, so it is left out where two others can stand in.
                const auto kept = std::span(values).subspan(values.size() > 2 ? 1 : 0);
                means.at(side) = stats::mean(kept);
                share_of_runs += 1 / stats::real(2 * pairs.size() * kept.size());
                of_runs =
                    seen.insert(pair.runs.at(side).back()).second ? of_runs.with(stats::spread_of(kept)) : of_runs;
            }
            bases.push_back(means[0]);
            differences.push_back(means[1] - means[0]);
        }
    }

    /// Neighbouring differences share a visit, so what parts them is two visits of one side.
    [[nodiscard]] stats::Spread between_like_visits() const {
        stats::Spread spread;
        for (std::size_t i = 1; i < differences.size(); ++i) {
            spread = spread.with({stats::square(differences[i] - differences[i - 1]) / 2, 1});
        }
        return spread;
    }
};

/// What differs between visits beyond their runs' noise, and the fewest pairs that can then prove a change.
struct Foreknowledge {
    stats::Spread spread;
    std::size_t least_pairs = 0;
    bool is_assumed = false;
};

Foreknowledge foreknowledge_of(const SeriesKey& key, const analysis::Scale& scale, const PairedVisits& visits,
                               const VisitNoise& noise) {
    // However long a history is, it is of other nights.
    constexpr double most_degrees = 12;
    const auto* past =
        noise.past != nullptr && noise.past->is_logarithmic && scale.is_logarithmic() ? noise.past : nullptr;
    const double total = past == nullptr ? 0 : stats::square(past->with_spikes);
    // A size or a count that repeats has neither luck nor spells. A small count may still be one off by chance.
    if (!feels_machine(key.meaning.sort) && visits.of_runs.degrees > 0 &&
        visits.of_runs.variance < stats::square(analysis::small_move / 2)) {
        const double half_step = key.unit == "count" ? scale.distance(0.5, scale.from(visits.bases[0])) : 0;
        return {{std::max(total, stats::square(std::max({noise.min_effect / 3, half_step, 1e-4}))), most_degrees}, 1};
    }
    if (past == nullptr) {
        return {stats::usual_luck, 3, true};
    }
    // More runs average out the part of the history's noise that is the runs' own. A spell may be larger than any in
    // the history, so the new side must be seen on both sides of the base.
    const double lasting =
        std::max({total - visits.of_runs.variance,
                  std::min(total, std::max(stats::square(past->shared), stats::usual_luck.variance)), 1e-8});
    return {{lasting, std::min(most_degrees, stats::real(past->results - 1))}, noise.is_of_pool ? 3U : 2U};
}

/// The sum of two independent parts, with Satterthwaite's degrees of freedom.
stats::Spread sum_of(const stats::Spread& first, const stats::Spread& second) {
    const auto doubt = [](const stats::Spread& part) {
        return part.degrees > 0 ? stats::square(part.variance) / part.degrees : 0;
    };
    const double variance = first.variance + second.variance;
    return {variance, stats::square(variance) / (doubt(first) + doubt(second))};
}

} // namespace

VisitEstimate over_visits(Key key, const analysis::Scale& scale, std::span<const PairValues> pairs,
                          const VisitNoise& noise) {
    // One difference outdoes a well-known variance by this much once in twenty times.
    constexpr double contradiction = 5;
    const PairedVisits visits(key, scale, pairs);
    const auto known = foreknowledge_of(*key, scale, visits, noise);
    const auto expected =
        sum_of(known.spread, {visits.of_runs.variance * visits.share_of_runs, visits.of_runs.degrees});
    const auto seen = visits.between_like_visits();
    const auto look = pairs.size() < known.least_pairs ? 0 : pairs.size() - known.least_pairs + 1;
    // An assumption proves nothing, and nor does a history that today's visits contradict.
    const bool has_only_seen = (known.is_assumed && look > 0) || seen.variance > contradiction * expected.variance;
    // The first and the last visit are in one pair each, and the others in two.
    const double count = stats::real(pairs.size());
    return {{stats::mean(visits.differences),
             std::sqrt(std::max(expected.variance, seen.variance) * (4 * count - 2)) / count,
             seen.degrees + (has_only_seen ? 0 : expected.degrees)},
            stats::mean(visits.bases),
            look};
}

} // namespace regress::bisect
