#include "bisect/decision.h"

#include "bisect/search.h"
#include "stats/distributions.h"
#include "stats/robust.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

using stats::square;

// The search goes on while a further culprit is likelier than this.
constexpr double further_culprit = 0.1;

// Once an answer is this likely, the runs that would test it are also those that the search needs most. The test is
// given up only well below that, since each new attempt starts from nothing.
constexpr double worth_testing = 0.8;
constexpr double worth_going_on = 0.25;

// An attempt starts again from nothing on another test, so that one must be this many times clearer.
constexpr double loyalty = 4;

// The fewest pairs on which a change is denied. With five, all fall on one side by chance once in 32 times.
constexpr double least_pairs = 5;

/// The chance that an innocent commit may have of passing its test. It must also convince the model, and few
/// innocents are ever tested, so this is five times what the answer as a whole may risk.
double test_level(double confidence) {
    return std::min(0.05, 5 * (1 - confidence));
}

/// Whether the model is sure that the ends differ, but not as the config asks.
bool is_unwanted(const Evidence& evidence, const Posterior& posterior) {
    const auto& best = posterior.hypotheses.front();
    for (std::size_t i = 0; i < posterior.leading.size(); ++i) {
        const auto& fit = best.fits[i];
        const auto& test = evidence.tests[posterior.leading[i]];
        const double total = fit.levels.empty() ? 0 : fit.levels.back() - fit.levels.front();
        if (test.wanted(total) + 3 * fit.total_error > test.threshold / 2) {
            return false;
        }
    }
    return true;
}

/// Whether the ends, run in turn, differ by less than is being chased (one-sided tests; Schuirmann 1987).
bool is_ruled_out(const Evidence& evidence, const Posterior& posterior, double confidence) {
    return std::ranges::all_of(posterior.leading, [&](std::size_t test) {
        const auto& [before, change, pairs] = evidence.ends[test];
        if (evidence.tests[test].is_exact) {
            return pairs > 0 && evidence.tests[test].wanted(change.value) < evidence.tests[test].least;
        }
        return pairs >= least_pairs &&
               evidence.tests[test].wanted(change.value) +
                       stats::student_quantile(1 - test_level(confidence), change.degrees) * change.error <
                   evidence.tests[test].least;
    });
}

const Confirmation* running_attempt(const Evidence& evidence, const Gap& gap) {
    const auto& all = evidence.confirmations;
    return !all.empty() && all.back().is_running && all.back().gap == gap ? &all.back() : nullptr;
}

/// Bets on the test that the gap's change moves most clearly. An attempt keeps its test and its direction, unless its
/// own runs show that another test is the one that moves.
Alternate bet_on(const Evidence& evidence, const Posterior& posterior, std::size_t gap, double pause) {
    const auto& hypothesis = *std::ranges::find_if(
        posterior.hypotheses, [&](const Hypothesis& one) { return std::ranges::binary_search(one.gaps, gap); });
    const auto step = static_cast<std::size_t>(std::ranges::find(hypothesis.gaps, gap) - hypothesis.gaps.begin());
    const auto* attempt = running_attempt(evidence, posterior.gaps[gap]);
    Alternate best{posterior.gaps[gap]};
    double clearest = -1;
    for (std::size_t i = 0; i < posterior.leading.size(); ++i) {
        const auto& fit = hypothesis.fits[i];
        if (fit.levels.empty()) {
            continue;
        }
        stats::Bet bet{fit.levels[step + 1] - fit.levels[step],
                       std::sqrt(2 * square(fit.deviation) + fit.wander * stats::wander_over(pause))};
        const bool is_kept = attempt != nullptr && attempt->test == posterior.leading[i];
        const double clarity =
            (is_kept ? loyalty : 1) * std::abs(bet.expected) / std::hypot(bet.noise, fit.step_errors[step]);
        if (clarity > clearest) {
            bet.expected = is_kept ? std::copysign(bet.expected, attempt->direction) : bet.expected;
            best = {best.gap, posterior.leading[i], bet};
            clearest = clarity;
        }
    }
    return best;
}

} // namespace

const Confirmation* proof_of(const Evidence& evidence, const Gap& gap, double confidence) {
    const auto found = std::ranges::find_if(evidence.confirmations, [&](const Confirmation& attempt) {
        const auto& change = attempt.contrasts[attempt.test].change;
        // An exact count needs no statistics: one fresh pair must only show the change again.
        if (const auto& test = evidence.tests[attempt.test]; test.is_exact) {
            return attempt.gap == gap && attempt.direction * change.value > test.threshold / 4;
        }
        return attempt.gap == gap && attempt.log_winnings >= -std::log(test_level(confidence)) &&
               attempt.direction * change.value > change.margin();
    });
    return found == evidence.confirmations.end() ? nullptr : &*found;
}

Step next_step(const Evidence& evidence, const Posterior& posterior, double confidence, double pause) {
    const auto& best = posterior.hypotheses.front();
    const auto is_proved = [&](std::size_t gap) {
        return !evidence.needs_proof || proof_of(evidence, posterior.gaps[gap], confidence) != nullptr;
    };
    for (std::size_t gap = 0; gap < posterior.gaps.size(); ++gap) {
        if (running_attempt(evidence, posterior.gaps[gap]) != nullptr && !is_proved(gap) &&
            posterior.probability_of(gap) >= worth_going_on) {
            return bet_on(evidence, posterior, gap, pause);
        }
    }
    if (best.gaps.empty() ? best.probability >= worth_testing : is_unwanted(evidence, posterior)) {
        if (!is_ruled_out(evidence, posterior, confidence)) {
            return Alternate{{0, evidence.last}};
        }
        if (!best.gaps.empty() || best.probability >= confidence) {
            return Outcome::not_reproduced;
        }
    }
    const auto are_all_at = [&](double probability) {
        return !best.gaps.empty() && std::ranges::all_of(best.gaps, [&](std::size_t gap) {
            return is_settled(evidence, posterior.gaps[gap]) && posterior.probability_of(gap) >= probability;
        });
    };
    if (const auto open = std::ranges::find_if_not(best.gaps, is_proved); open != best.gaps.end()) {
        return are_all_at(worth_testing) ? Step(bet_on(evidence, posterior, *open, pause)) : Explore{};
    }
    return are_all_at(confidence) && posterior.probability_of_more_than(best.gaps.size()) < further_culprit
               ? Step(Outcome::found)
               : Explore{};
}

} // namespace regress::bisect
