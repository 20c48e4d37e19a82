#include "bisect/remainder.h"

#include "bisect/gather.h"
#include "bisect/known_noise.h"
#include "bisect/moves.h"
#include "bisect/pairs.h"
#include "stats/robust.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

// If nothing is left, so many fresh pairs all show a good part of it less than once in eight times.
constexpr std::size_t fresh_pairs = 3;

// In a farm, it takes several rounds for a pair on the right model.
constexpr std::size_t most_rounds = 10 * fresh_pairs;

// Fewer repeated runs may agree by chance.
constexpr double least_repeats = 4;

struct Leftover {
    std::size_t test = 0;
    double before = 0;
    double explained = 0;
    double size = 0;
};

std::vector<double> differences_in(const Pairs& pairs, const RangeState& state, std::size_t test) {
    return differences_on(state.scales[test], pairs.of(state.gauges[test]));
}

std::vector<Leftover> leftovers(const Measurer& measurer, const RangeState& state, std::span<const Culprit> culprits) {
    const auto& rounds = measurer.records().rounds;
    std::vector<Pairs> across;
    for (const auto& culprit : culprits) {
        across.push_back(pairs_in(measurer, culprit.sides,
                                  [&](std::size_t round) { return rounds[round].compares(culprit.sides); }));
    }
    std::vector<Leftover> found;
    for (std::size_t test = 0; test < state.keys.size(); ++test) {
        const auto& runs = state.evidence.tests[test];
        const auto fit = fit_ends(runs, state.evidence.last);
        // Three pairs of runs say nothing of a share.
        if (!fit || runs.is_share) {
            continue;
        }
        const auto& scale = state.scales[test];
        const auto ends = runs.values_at_ends(state.evidence.last);
        // The model sees only the ends, and so allows for spells that the whole search has not met.
        const auto repeats = noise_of_runs(runs);
        const double of_a_run = repeats.degrees < least_repeats ? INFINITY : repeats.variance;
        const double noise = std::min(fit->deviation, std::sqrt(of_a_run));
        Leftover left{test, median(ends[0])};
        double variance = std::min(stats::square(fit->total_error),
                                   of_a_run * (1 / stats::real(ends[0].size()) + 1 / stats::real(ends[1].size())));
        for (std::size_t i = 0; i < culprits.size(); ++i) {
            const auto differences = differences_in(across[i], state, test);
            const double own = 2 * stats::square(noise) / (across[i].weight * stats::real(differences.size()));
            const auto shown = std::ranges::find(culprits[i].moves, state.keys[test], &TestMove::key);
            const double change = shown == culprits[i].moves.end()
                                      ? median(differences)
                                      : scale.to(shown->move.after) - scale.to(shown->move.before);
            // A culprit leaves most tests alone.
            if (shown != culprits[i].moves.end() || differences.empty() ||
                std::abs(change) > stats::normal_margin * std::sqrt(own)) {
                left.explained += change;
                variance += own;
            }
        }
        const double total = median(ends[1]) - left.before;
        left.size = total - left.explained;
        // A model of device may have come only once at an end, which shows no noise and so rules nothing out.
        const bool is_thin = std::isfinite(variance) && std::min(ends[0].size(), ends[1].size()) < 2;
        const double least = is_thin ? runs.least : std::max(moved_z * std::sqrt(variance), runs.least / 2);
        // Culprits that add up to more than the whole leave nothing to look for.
        if (std::abs(left.size) > least && std::abs(total) > least && left.size * total > 0 &&
            runs.wanted(left.size) > 0) {
            found.push_back(left);
        }
    }
    return found;
}

} // namespace

std::vector<TestMove> remainder_of(Measurer& measurer, const Range& whole, const SearchOptions& options,
                                   std::span<const Culprit> culprits) {
    const auto& records = measurer.records();
    const Sides ends{whole.at(0), whole.at(whole.last)};
    const auto is_fresh = [](const Round& round) { return round.check && round.check->is_of_remainder; };
    for (;;) {
        const auto state = gather(measurer, whole, options);
        const auto pairs = pairs_in(measurer, ends, [&](std::size_t round) { return is_fresh(records.rounds[round]); });
        std::vector<TestMove> moves;
        bool is_sure = true;
        for (const auto& left : leftovers(measurer, state, culprits)) {
            const auto fresh = differences_in(pairs, state, left.test);
            if (std::ranges::all_of(
                    fresh, [&](double difference) { return (difference - left.explained) / left.size > 0.25; })) {
                is_sure &= fresh.size() >= fresh_pairs;
                const double size = fresh.empty() ? left.size : median(fresh) - left.explained;
                moves.push_back(move_of(state, left.test, left.before + left.explained, size));
            }
        }
        const auto spent = static_cast<std::size_t>(std::ranges::count_if(records.rounds, is_fresh));
        if (is_sure || spent >= most_rounds || records.runs.size() + 2 > options.max_runs) {
            std::ranges::stable_sort(moves, std::greater{}, [](const TestMove& test) {
                return std::abs(std::log1p(test.move.change.value_or(1)));
            });
            return moves;
        }
        measurer.measure(next_pair(measurer, {.before = ends[0], .after = ends[1], .is_of_remainder = true},
                                   {.jobs = options.jobs, .most_runs = options.max_runs - records.runs.size()}));
    }
}

} // namespace regress::bisect
