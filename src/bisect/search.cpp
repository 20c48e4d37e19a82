#include "bisect/search.h"

#include "stats/robust.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace regress::bisect {
namespace {

using stats::real;
using stats::square;

// After this many failed builds in a gap, what lies between two of them is taken to be broken too.
constexpr std::size_t failures_to_give_up = 16;

// Enough hypotheses to hold all of the belief that bears on the next choice.
constexpr std::size_t most_hypotheses = 40;

/// Commits break in stretches, so one next to a broken commit is likely broken too.
double chance_to_build(const Evidence& evidence, std::size_t position) {
    const auto right = evidence.broken.lower_bound(position);
    const auto risk = [](std::size_t distance) { return 0.6 * std::pow(0.6, real(distance - 1)); };
    return (right == evidence.broken.end() ? 1 : 1 - risk(*right - position)) *
           (right == evidence.broken.begin() ? 1 : 1 - risk(position - *std::prev(right)));
}

/// A level that a commit may have as of now, and how exactly it is known.
struct Prediction {
    double level = 0;
    double variance = 0;
    double weight = 0;
};

/// What one test may show at a position. Levels within a `grain` of each other fall together. Where a run
/// comes with one of an end, only their difference tells.
std::vector<Prediction> predictions(const Evidence& evidence, const Posterior& posterior, bool is_relative,
                                    std::size_t test, std::size_t position, double grain) {
    std::map<double, Prediction> sums;
    for (const auto& one :
         std::span(posterior.hypotheses).first(std::min(most_hypotheses, posterior.hypotheses.size()))) {
        const auto& fit = one.fits[test];
        if (fit.levels.empty()) {
            continue;
        }
        std::size_t segment = 0;
        while (segment < one.gaps.size() && posterior.gaps[one.gaps[segment]].last <= position) {
            ++segment;
        }
        const bool inside = segment < one.gaps.size() && posterior.gaps[one.gaps[segment]].after < position;
        const auto gap = inside ? posterior.gaps[one.gaps[segment]] : Gap{};
        const double passed = inside ? evidence.prior.share({gap.after, position}, gap) : 0;
        const auto add = [&](std::size_t at, double weight) {
            const double level = fit.levels[at] - (is_relative ? fit.levels[0] : 0);
            auto& sum = sums[std::round(level / grain)];
            sum.level += weight * level;
            sum.variance += weight * square(is_relative ? fit.deviation : fit.level_errors[at]);
            sum.weight += weight;
        };
        add(segment, one.probability * (1 - passed));
        if (inside) {
            add(segment + 1, one.probability * passed);
        }
    }
    std::vector<Prediction> all;
    for (const auto& entry : sums) {
        if (const auto& sum = entry.second; sum.weight > 1e-12) {
            all.push_back({sum.level / sum.weight, sum.variance / sum.weight, sum.weight});
        }
    }
    return all;
}

/// The mutual information between which prediction is true and a normal observation, by Gauss-Hermite quadrature.
double information(std::vector<Prediction> predictions, double noise) {
    constexpr std::array<std::pair<double, double>, 5> nodes{
        {{-2.857, 0.01126}, {-1.3556, 0.22208}, {0, 0.53333}, {1.3556, 0.22208}, {2.857, 0.01126}}};
    double total = 0;
    for (auto& one : predictions) {
        one.variance += noise;
        total += one.weight;
    }
    double sum = 0;
    for (const auto& one : predictions) {
        for (const auto& [z, share] : nodes) {
            const double seen = one.level + z * std::sqrt(one.variance);
            double ratio = 1e-300;
            for (const auto& other : predictions) {
                ratio += other.weight / total * std::sqrt(one.variance / other.variance) *
                         std::exp(0.5 * (square(z) - square(seen - other.level) / other.variance));
            }
            sum -= one.weight / total * share * std::log(ratio);
        }
    }
    return sum;
}

/// The same for how many of some runs are struck, where the levels are shares.
double information_in_strikes(std::span<const Prediction> predictions, std::size_t runs) {
    double total = 0;
    std::ranges::for_each(predictions, [&](const Prediction& one) { total += one.weight; });
    double sum = 0;
    double ways = 1;
    for (std::size_t struck = 0; struck <= runs; ++struck) {
        const auto chance = [&](const Prediction& one) {
            return ways * std::pow(one.level, real(struck)) * std::pow(1 - one.level, real(runs - struck));
        };
        double overall = 0;
        std::ranges::for_each(predictions, [&](const Prediction& one) { overall += one.weight / total * chance(one); });
        for (const auto& one : predictions) {
            sum += one.weight / total * chance(one) * std::log(chance(one) / overall);
        }
        ways *= real(runs - struck) / real(struck + 1);
    }
    return sum;
}

/// The nearest commit in the gap that has not been tried.
std::optional<std::size_t> untried_near(const Evidence& evidence, const Gap& gap, std::size_t wanted) {
    for (std::size_t distance = 0; distance <= std::min(gap.size(), evidence.broken.size() + 1); ++distance) {
        for (const auto position : {wanted + distance, wanted - std::min(wanted, distance)}) {
            if (position > gap.after && position < gap.last && !evidence.broken.contains(position)) {
                return position;
            }
        }
    }
    return std::nullopt;
}

std::vector<double> gap_weights(const Posterior& posterior) {
    std::vector<double> weights(posterior.gaps.size());
    for (std::size_t gap = 0; gap < weights.size(); ++gap) {
        weights[gap] = posterior.probability_of(gap);
    }
    return weights;
}

/// Untried commits that cut the belief in a change into `parts` equal shares.
std::set<std::size_t> even_cuts(const Evidence& evidence, const Posterior& posterior, std::size_t parts) {
    const auto weights = gap_weights(posterior);
    const double share = stats::mean(weights) * real(weights.size()) / real(parts);
    std::set<std::size_t> cuts;
    double before = 0;
    std::size_t cut = 1;
    for (std::size_t i = 0; i < weights.size(); before += weights[i++]) {
        const auto& gap = posterior.gaps[i];
        for (; cut < parts && real(cut) * share < before + weights[i]; ++cut) {
            const auto wanted = evidence.prior.position_at(gap, (real(cut) * share - before) / weights[i]);
            if (const auto position = is_settled(evidence, gap) ? std::nullopt : untried_near(evidence, gap, wanted)) {
                cuts.insert(*position);
            }
        }
    }
    return cuts;
}

std::set<std::size_t> candidates(const Evidence& evidence, const Posterior& posterior) {
    auto positions = even_cuts(evidence, posterior, 12);
    positions.insert(0);
    for (std::size_t i = 0; i < posterior.gaps.size(); ++i) {
        const auto& gap = posterior.gaps[i];
        positions.insert(gap.last);
        if (is_settled(evidence, gap) || posterior.probability_of(i) < 1e-3) {
            continue;
        }
        const auto first_broken = evidence.broken.upper_bound(gap.after);
        const bool has_broken = first_broken != evidence.broken.end() && *first_broken < gap.last;
        // Beside a broken stretch, its two edges are what is left to find.
        const auto low = has_broken ? *first_broken : gap.last;
        const auto high = has_broken ? *std::prev(evidence.broken.lower_bound(gap.last)) : gap.after;
        for (const auto wanted : {(gap.after + low) / 2, (high + gap.last + 1) / 2}) {
            if (const auto position = untried_near(evidence, gap, wanted)) {
                positions.insert(*position);
            }
        }
    }
    return positions;
}

double worth(const Evidence& evidence, const Posterior& posterior, const Costs& costs, std::size_t position) {
    const bool built = costs.is_built(position);
    double best = 0;
    for (std::size_t test = 0; test < posterior.leading.size(); ++test) {
        const auto& fit = posterior.hypotheses.front().fits[test];
        if (fit.levels.empty()) {
            continue;
        }
        const bool is_share = evidence.tests[posterior.leading[test]].is_share;
        const bool is_relative = costs.runs_an_end && !is_share;
        const auto levels = predictions(evidence, posterior, is_relative, test, position, fit.deviation / 4);
        const double build = built ? 0 : costs.build;
        // A build is judged with the runs that would follow it, during all of which the machine wanders.
        for (const std::size_t runs : {1U, 2U, 4U, 8U, 16U}) {
            const double wander = is_relative ? 0 : fit.wander * stats::wander_over(build + real(1 + runs) / 2);
            const double told = is_share ? information_in_strikes(levels, runs)
                                         : information(levels, square(fit.deviation) / real(runs) + wander);
            best = std::max(best, told / (real(runs) + build));
            if (built) {
                break;
            }
        }
    }
    return best * (posterior.has_measured(position) ? 1 : chance_to_build(evidence, position));
}

double runs_for(double nats, double clarity) {
    // One run tells two levels apart by at most one bit, and by clarity^2 / 8 nats when they are close.
    return nats / (std::log(2) * -std::expm1(-square(clarity) / 8 / std::log(2)) + 1e-3);
}

} // namespace

bool is_settled(const Evidence& evidence, const Gap& gap) {
    const auto first = evidence.broken.upper_bound(gap.after);
    const auto failures = static_cast<std::size_t>(std::distance(first, evidence.broken.lower_bound(gap.last)));
    return failures + 1 == gap.size() ||
           (failures >= failures_to_give_up && *first == gap.after + 1 && evidence.broken.contains(gap.last - 1));
}

std::vector<std::size_t> choose_next(const Evidence& evidence, const Posterior& posterior, const Costs& costs,
                                     std::size_t count) {
    // With several workers, a round of builds takes as long as one build.
    const Costs shared{costs.build / real(count), costs.is_built, costs.runs_an_end};
    std::vector<std::pair<double, std::size_t>> ranked;
    for (const auto position : candidates(evidence, posterior)) {
        if (!evidence.broken.contains(position)) {
            ranked.emplace_back(worth(evidence, posterior, shared, position), position);
        }
    }
    if (ranked.empty()) {
        return {};
    }
    std::ranges::sort(ranked, std::greater{});
    const auto first = ranked.front().second;
    if (count > 1 && !costs.is_built(first)) {
        if (const auto cuts = even_cuts(evidence, posterior, count + 1); !cuts.empty()) {
            return {cuts.begin(), cuts.end()};
        }
    }
    std::vector<std::size_t> chosen{first};
    for (const auto& [value, position] : std::span(ranked).subspan(1)) {
        if (chosen.size() < count && costs.is_built(position) && value > ranked.front().first / 4) {
            chosen.push_back(position);
        }
    }
    return chosen;
}

Outlook outlook(std::size_t commits, double clarity, double confidence) {
    const double halvings = std::log2(real(std::max<std::size_t>(1, commits)));
    // Each pair of the final test wins at most a bit, and what a comparison of two runs tells when that is less.
    const double pairs = runs_for(-std::log(1 - confidence), std::numbers::sqrt2 * clarity);
    return {std::ceil(halvings), std::ceil(runs_for(halvings * std::log(2), clarity) + 2 * pairs), {0, commits}};
}

Outlook outlook(const Posterior& posterior, double confidence) {
    const auto stretch = stats::shortest_stretch(gap_weights(posterior), 0.95);
    const Gap range{posterior.gaps[stretch.first].after, posterior.gaps[stretch.last].last};
    const auto with_change = std::ranges::find_if(
        posterior.hypotheses, [](const Hypothesis& one) { return !one.gaps.empty() && !one.fits[0].levels.empty(); });
    const auto* fit = with_change == posterior.hypotheses.end() ? nullptr : with_change->fits.data();
    auto result =
        outlook(range.size(),
                fit == nullptr ? 1 : std::max(0.3, std::abs(fit->levels.back() - fit->levels.front()) / fit->deviation),
                confidence);
    result.range = range;
    return result;
}

} // namespace regress::bisect
