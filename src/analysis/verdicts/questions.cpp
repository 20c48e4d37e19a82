#include "analysis/verdicts/questions.h"

#include "analysis/verdicts/verdict.h"
#include "model/condense.h"
#include "stats/distributions.h"
#include "stats/effects.h"
#include "stats/robust.h"

#include <cmath>
#include <numbers>

namespace regress::analysis {
namespace {

using stats::real;
using stats::square;

struct Sample {
    double questions = 0;
    double variance = 0; ///< of one question's result
};

/// The harness's own standard error. Without one, the largest that results between 0 and `best` can have.
std::optional<Sample> sample_of(const Measurement& side, double best) {
    const auto& key = *side.key;
    if (!is_score(key)) {
        return std::nullopt;
    }
    if (const auto& trials = side.trials; key.meaning.sort == Sort::check && !trials.empty() &&
                                          trials[0].iterations.empty() && trials[0].count > 1 && trials[0].spread > 0) {
        return Sample{real(trials[0].count), square(trials[0].spread)};
    }
    const auto questions = questions_of(key);
    const bool is_bounded = side.value >= 0 && side.value <= best;
    return questions && is_bounded ? std::optional(Sample{*questions, side.value * (best - side.value)}) : std::nullopt;
}

double best_score(const Measurement& base, const Measurement& next) {
    return base.key->unit == "%" || std::max(base.value, next.value) > 1 ? 100 : 1;
}

/// Each question's mean over the trials; nothing unless every trial has its answers.
Answers mean_answers(const Measurement& side) {
    Answers means;
    for (const auto& trial : side.trials) {
        if (!trial.answers) {
            return {};
        }
        for (const auto& [question, result] : *trial.answers) {
            means[question] += result / real(side.trials.size());
        }
    }
    return means;
}

/// Empty unless both sides were asked the same questions.
std::vector<double> differences_by_question(const Measurement& base, const Measurement& next) {
    const auto before = mean_answers(base);
    const auto after = mean_answers(next);
    std::vector<double> differences;
    for (const auto& [question, result] : before) {
        if (after.contains(question)) {
            differences.push_back(after.at(question) - result);
        }
    }
    return differences.size() == before.size() && before.size() == after.size() && before.size() > 1
               ? differences
               : std::vector<double>{};
}

/// McNemar's test, with Edwards' correction: a handful of flips that all go one way prove less than their spread says.
double paired_p_value(std::span<const double> differences) {
    double sum = 0;
    double squares = 0;
    double largest = 0;
    for (const double difference : differences) {
        sum += difference;
        squares += square(difference);
        largest = std::max(largest, std::abs(difference));
    }
    return std::abs(sum) > largest ? 2 * stats::normal_cdf((largest - std::abs(sum)) / std::sqrt(squares)) : 1;
}

} // namespace

bool has_sampling_error(const Measurement& base, const Measurement& next) {
    const double best = best_score(base, next);
    return sample_of(base, best) && sample_of(next, best);
}

Comparison compare_scores(const Measurement& base, const Measurement& next, const config::Policy& policy,
                          std::size_t scores) {
    const auto befores = trial_centres(base);
    const auto afters = trial_centres(next);
    const auto move = move_between(stats::mean(befores), stats::mean(afters), policy.better);
    Comparison row{{.key = base.key,
                    .base = move.before,
                    .next = move.after,
                    .move = move,
                    .basis = Basis::questions,
                    .base_trials = befores.size(),
                    .next_trials = afters.size()}};
    const auto first = sample_of(base, best_score(base, next)).value_or(Sample{});
    const auto second = sample_of(next, best_score(base, next)).value_or(Sample{});
    stats::Estimate change{move.after - move.before, 0, std::min(first.questions, second.questions) - 1};
    if (const auto differences = differences_by_question(base, next); !differences.empty()) {
        const auto moved = [&](Better way) {
            return static_cast<double>(std::ranges::count_if(
                differences, [&](double one) { return way == Better::higher ? one > 0 : one < 0; }));
        };
        change.error = std::sqrt(stats::variance(differences) / real(differences.size()));
        row.p_value = paired_p_value(differences);
        row.add(Concern::paired_questions,
                {real(differences.size()), moved(policy.better == Better::higher ? Better::lower : Better::higher),
                 moved(policy.better)});
    } else {
        change.error = std::sqrt(first.variance / first.questions + second.variance / second.questions);
        row.p_value = change.value == 0 ? 1 : (change.error == 0 ? 0 : change.p_value());
        row.add(Concern::unpaired_questions, {first.questions});
    }
    if (move.before > 0) {
        row.error = change.error / move.before;
        row.move.interval = {(change.value - change.margin()) / move.before,
                             (change.value + change.margin()) / move.before};
    }
    // Only one side of each test is a regression, so two scores can each have the usual level.
    const double level = 0.05 / std::max(1.0, real(scores) / 2);
    const double small = std::max(policy.min_effect, small_move) * std::abs(move.before);
    if (row.p_value < level && std::abs(row.loss()) >= std::log1p(policy.min_effect)) {
        row.shown = move.worse ? Shown::worse : Shown::better;
    } else if (change.value == 0 || (std::abs(change.value) + change.margin() < small && row.p_value >= 0.05)) {
        row.shown = Shown::same;
    }
    // On few questions, and among many tasks, a large loss is often chance. A Bayes factor is at most -1 / (e p ln p)
    // (Sellke, Bayarri and Berger 2001), and under one score in five is taken to change, and one in a long list.
    const double p_value = std::clamp(row.p_value.value_or(1), 1e-300, 1 / std::numbers::e);
    const double odds = -1 / (std::numbers::e * p_value * std::log(p_value)) / std::max(4.5, real(scores));
    row.chance = odds / (1 + odds);
    return row;
}

} // namespace regress::analysis
