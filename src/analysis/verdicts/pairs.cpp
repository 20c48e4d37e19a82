#include "analysis/verdicts/pairs.h"

#include "analysis/verdicts/sorts.h"
#include "support/text.h"

#include <deque>

namespace regress::analysis {
namespace {

using stats::real;
using stats::square;

// A history's noise has spikes, so however long it is, it is given the tails of a t with five degrees.
constexpr double history_degrees = 5;

// Far below any smallest effect.
constexpr double least_history_noise = 1e-4;

// Half of fewer iterations is too few to average.
constexpr std::size_t least_iterations = 8;

// One half of a normal sample has this share of the whole's standard deviation: sqrt(1 - 2 / pi).
constexpr double half_normal_deviation = 0.603;

// On recorded JMH forks the better half alone finds more changes than the median, so it counts double.
constexpr double better_half_weight = 2.0 / 3;

// It can lower the medians' odds twentyfold and no more, so that a plain change in the slower iterations stands.
constexpr double most_doubt = 3;

std::optional<stats::Variance> past_variance(const Pair& pair, const PastNoises& noises) {
    if (!is_known(noises, pair.row.key)) {
        return std::nullopt;
    }
    const auto& past = noises.at(pair.row.key);
    const double noise = past.is_logarithmic && pair.scale.is_logarithmic()
                             ? past.on_scale
                             : pair.scale.distance(past.in_unit, pair.scale.from(pair.before));
    return stats::Variance{square(std::max(noise, least_history_noise)),
                           std::min(history_degrees, real(past.results - 1))};
}

stats::Variance variance_within(std::span<const double> before, std::span<const double> after) {
    return stats::pooled({stats::variance(before), real(before.size() - 1)},
                         {stats::variance(after), real(after.size() - 1)});
}

/// Whether a slower machine would move it, in a way that its own repeats do not show.
bool may_follow_machine(const Pair* pair) {
    const auto sort = pair->row.key->meaning.sort;
    return pair->evidence.own.degrees == 0 && pair->scale.is_logarithmic() && !pair->is_still() &&
           (sort == Sort::speed || sort == Sort::tail || sort == Sort::load || sort == Sort::other);
}

/// The median move of those that pass a test, if there are enough to tell.
template <typename Test>
std::optional<double> middle_move(std::span<Pair* const> pairs, Test test) {
    std::vector<double> moves;
    for (const auto* pair : pairs) {
        if (test(pair) && !pair->evidence.has_changed) {
            moves.push_back(pair->difference);
        }
    }
    const auto count = static_cast<std::size_t>(std::ranges::count_if(pairs, test));
    return count >= stats::least_for_prior ? std::optional(median(std::move(moves))) : std::nullopt;
}

/// Each repeat has luck that all of its benchmarks share, so a move of them all is one piece of evidence and not many.
/// This is that move, if it is no larger than the repeats' own luck explains.
double luck_of_repeats(std::span<Pair* const> pairs) {
    std::map<std::pair<std::size_t, std::size_t>, std::vector<const Pair*>> by_counts;
    for (const auto* pair : pairs) {
        if (pair->evidence.own.degrees > 0 && pair->scale.is_logarithmic() && !pair->is_still()) {
            by_counts[{pair->row.base_trials, pair->row.next_trials}].push_back(pair);
        }
    }
    const auto most = std::ranges::max_element(by_counts, {}, [](const auto& entry) { return entry.second.size(); });
    if (most == by_counts.end() || most->second.size() < stats::least_for_prior) {
        return 0;
    }
    const auto [base_count, next_count] = most->first;
    std::vector<std::vector<double>> residuals(base_count + next_count);
    for (const auto* pair : most->second) {
        auto centres = trial_centres(*pair->base);
        std::ranges::copy(trial_centres(*pair->next), std::back_inserter(centres));
        for (std::size_t repeat = 0; repeat < centres.size(); ++repeat) {
            residuals[repeat].push_back(pair->scale.to(centres[repeat]) - pair->before - pair->difference / 2);
        }
    }
    std::vector<double> lucks(residuals.size());
    std::ranges::transform(residuals, lucks.begin(), [](const std::vector<double>& own) { return median(own); });
    const auto before = std::span(lucks).first(base_count);
    const auto after = std::span(lucks).subspan(base_count);
    const auto spread = variance_within(before, after);
    const stats::Estimate move{stats::mean(after) - stats::mean(before),
                               std::sqrt(spread.value * (1 / real(base_count) + 1 / real(next_count))), spread.degrees};
    return std::abs(move.value) < move.margin() ? move.value : 0;
}

/// Noise is as likely on one side as on the other. So where far more of the large moves go one way than a coin would
/// send there, the surplus is real, and says nothing of the others' noise.
void find_plain_changes(std::span<Pair* const> pairs) {
    std::vector<Pair*> large;
    std::ranges::copy_if(pairs, std::back_inserter(large), [](const Pair* pair) {
        return pair->evidence.own.degrees == 0 && pair->scale.is_logarithmic() &&
               std::abs(pair->difference) > machine_move;
    });
    const auto worse = std::ranges::count_if(large, [](const Pair* pair) { return pair->difference > 0; });
    const auto surplus = 2 * worse - std::ssize(large);
    if (surplus * surplus < 4 * std::ssize(large) || pairs.size() - large.size() < stats::least_for_prior / 2) {
        return;
    }
    std::ranges::sort(large, {}, [&](const Pair* pair) { return surplus > 0 ? -pair->difference : pair->difference; });
    for (auto* pair : std::span(large).first(static_cast<std::size_t>(std::abs(surplus)))) {
        pair->evidence.has_changed = true;
    }
}

/// Gives each pair of one sort its variance and its share of the machine's move.
void learn_from_sort(std::span<Pair* const> pairs, double suite_move) {
    const auto middle = middle_move(
        pairs, [](const Pair* pair) { return pair->evidence.own.degrees == 0 && pair->scale.is_logarithmic(); });
    const double luck = luck_of_repeats(pairs);
    std::vector<stats::TrialEvidence> suite;
    for (auto* pair : pairs) {
        pair->common =
            pair->evidence.own.degrees > 0 ? luck : (may_follow_machine(pair) ? middle.value_or(suite_move) : 0);
        pair->evidence.difference = pair->difference - middle.value_or(pair->common);
        suite.push_back(pair->evidence);
    }
    const auto priors = stats::prior_variances(suite);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        auto& pair = *pairs[i];
        pair.variance = stats::pooled(pair.evidence.own, priors[i]);
        pair.row.basis = suite.size() >= stats::least_for_prior ? Basis::other_benchmarks : Basis::assumption;
        pair.row.basis = pair.evidence.own.degrees > 0 ? Basis::repeats : pair.row.basis;
    }
}

/// `estimate_pairs` by the trials' centres alone.
double estimate_all(std::span<Pair* const> pairs, const PastNoises& noises) {
    const auto groups = group_by_sort(pairs);
    std::ranges::for_each(groups, find_plain_changes);
    const double common = middle_move(pairs, may_follow_machine).value_or(0);
    for (const auto& group : groups) {
        learn_from_sort(group, common);
    }
    for (auto* one : pairs) {
        auto& pair = *one;
        auto& row = pair.row;
        double share = 1 / real(row.base_trials) + 1 / real(row.next_trials);
        if (const auto past = past_variance(pair, noises)) {
            // Trials of one night share that night's luck, so repeats do not divide this variance.
            if (row.basis != Basis::repeats || pair.base_runs > 1 || 2 * past->value > share * pair.variance.value) {
                pair.variance = *past;
                row.basis = Basis::history;
                pair.common = 0;
                share = 1 + 1 / real(pair.base_runs);
            }
        }
        // Rounding does not average out. And a few trials that happen to agree are no proof of a noise far below
        // the smallest effect.
        const double floor = square(pair.rounding) / 6 + share * square(std::max(pair.policy.min_effect / 3, 1e-6));
        // A common move may be the machine's, so a benchmark must stand out both with and without it.
        const double own = std::abs(pair.common) < machine_move ? pair.difference - pair.common : pair.difference;
        const double modest =
            own * pair.difference <= 0 ? 0 : std::copysign(std::min(std::abs(own), std::abs(pair.difference)), own);
        pair.estimate = {modest, std::sqrt(share * pair.variance.value + floor), pair.variance.degrees};
    }
    // A figure that repeats to the last digit says nothing of how many others changed.
    std::vector<Pair*> moved;
    std::vector<stats::Estimate> estimates;
    for (auto* pair : pairs) {
        pair->probability = 0;
        if (!pair->is_still()) {
            moved.push_back(pair);
            estimates.push_back(pair->estimate);
        }
    }
    const auto probabilities = stats::change_probabilities(estimates);
    for (std::size_t i = 0; i < moved.size(); ++i) {
        moved[i]->probability = probabilities[i];
    }
    return common;
}

bool has_iterations(const Pair& pair) {
    return std::ranges::all_of(std::array{pair.base, pair.next}, [](const Measurement* side) {
        return !side->trials.empty() && std::ranges::all_of(side->trials, [](const Trial& trial) {
            return trial.iterations.size() >= least_iterations;
        });
    });
}

/// With each trial's centre and wander from the better half of its iterations.
Measurement better_half(Measurement measurement, Better better) {
    for (auto& trial : measurement.trials) {
        auto iterations = std::move(trial.iterations);
        std::ranges::sort(iterations, {}, [&](double value) { return better == Better::lower ? value : -value; });
        const auto half = std::span(iterations).first(iterations.size() / 2);
        trial.centre = stats::mean(half);
        // What independent iterations of this spread would give for the means of four quarters.
        trial.wander = std::sqrt(stats::variance(half) * 4 / real(iterations.size())) / half_normal_deviation;
    }
    return measurement;
}

double log_odds(double probability) {
    const double inside = std::clamp(probability, 1e-12, 1 - 1e-12);
    return std::log(inside / (1 - inside));
}

void weigh_better_halves(std::span<Pair* const> pairs, const PastNoises& noises) {
    std::deque<Measurement> sides;
    std::deque<Pair> halves;
    std::vector<Pair*> all;
    for (const auto* pair : pairs) {
        const auto& base = sides.emplace_back(better_half(*pair->base, pair->policy.better));
        const auto& next = sides.emplace_back(better_half(*pair->next, pair->policy.better));
        all.push_back(&halves.emplace_back(pair_up(base, next, pair->policy)));
    }
    estimate_all(all, noises);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        const double own = log_odds(pairs[i]->probability);
        const double half = log_odds(halves[i].difference * pairs[i]->difference > 0 ? halves[i].probability : 0);
        pairs[i]->probability =
            1 / (1 + std::exp(-std::max(std::lerp(own, half, better_half_weight), own - most_doubt)));
    }
}

} // namespace

Pair pair_up(const Measurement& base, const Measurement& next, const config::Policy& policy) {
    auto values = trial_centres(base);
    const auto base_count = values.size();
    std::ranges::copy(trial_centres(next), std::back_inserter(values));
    // The scale must not depend on which side is which.
    auto sorted = values;
    std::ranges::sort(sorted, {}, [](double value) { return value > 0 ? 1 / value : value; });
    Pair pair{{{.key = base.key, .base_trials = base_count, .next_trials = values.size() - base_count}},
              &base,
              &next,
              policy,
              Scale(sorted, policy.better)};
    Rounding rounding(*base.key);
    double step = 0;
    const double typical = stats::mean(values);
    for (double& value : values) {
        step = rounding.see(value);
        value = pair.scale.to(value);
    }
    pair.rounding = is_countable(*base.key) ? 0
                                            : std::min(rounding.coarsest(!base.trials.empty() && !next.trials.empty()),
                                                       pair.scale.distance(step, typical));
    pair.is_rounded_from_zero = !is_countable(*base.key) && base.key->meaning.sort != Sort::failures &&
                                !is_score(*base.key) && step > 0 && std::ranges::min(sorted) == 0 &&
                                std::ranges::max(sorted) < 1.5 * step;
    const auto before = std::span(values).first(base_count);
    const auto after = std::span(values).subspan(base_count);
    pair.before = stats::mean(before);
    pair.difference = stats::mean(after) - pair.before;
    pair.evidence.own = variance_within(before, after);
    std::vector<double> wanders;
    for (const auto* side : {&base, &next}) {
        for (const auto& trial : side->trials) {
            if (trial.count > 1) {
                wanders.push_back(square(pair.scale.distance(trial.wander, trial.centre)));
            }
        }
    }
    if (!wanders.empty()) {
        pair.evidence.wander = std::sqrt(stats::mean(wanders));
    }
    pair.evidence.is_tail = base.key->meaning.sort == Sort::tail;
    // Memory use varies from run to run unless its repeats show otherwise; a count does not.
    const bool seen_steady = pair.evidence.own.degrees > 0 || pair.evidence.wander ||
                             text::contains(base.key->metric, "/op") || base.key->metric == "allocated";
    const bool may_be_exact =
        base.key->unit == "count" || (base.key->unit == "B" && (seen_steady || !pair.scale.is_logarithmic()));
    if (may_be_exact && pair.evidence.own.value < 1e-20 && pair.evidence.wander.value_or(0) < 1e-10) {
        pair.row.basis = Basis::exact;
    }
    return pair;
}

void doubt_exact(std::span<Pair> pairs, const PastNoises& noises) {
    for (auto& pair : pairs) {
        if (pair.row.basis == Basis::exact && !pair.is_still()) {
            // An exact series has the least noise that is ever given, whatever its steps.
            const auto past = past_variance(pair, noises);
            pair.row.basis = past && past->value > 2 * square(least_history_noise) ? Basis::history : Basis::exact;
        }
    }
}

double estimate_pairs(std::span<Pair* const> pairs, const PastNoises& noises) {
    const double common = estimate_all(pairs, noises);
    std::vector<Pair*> raw;
    std::ranges::copy_if(pairs, std::back_inserter(raw), [](const Pair* pair) { return has_iterations(*pair); });
    weigh_better_halves(raw, noises);
    return common;
}

} // namespace regress::analysis
