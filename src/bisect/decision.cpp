#include "bisect/decision.h"

#include "bisect/denial.h"
#include "bisect/known_noise.h"
#include "bisect/pairs.h"
#include "bisect/search.h"
#include "stats/distributions.h"
#include "stats/robust.h"
#include "stats/shares.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

using stats::real;
using stats::square;

// The search goes on while a further culprit is likelier than this.
constexpr double further_culprit = 0.1;

// Once an answer is this likely, the runs that would test it are also those that the search needs most. The test is
// given up only well below that, since each new attempt starts from nothing.
constexpr double worth_testing = 0.8;
constexpr double worth_going_on = 0.25;

// Testing a ranked suspect at once wastes two builds if it is wrong, and saves three or more if it is right.
constexpr double worth_testing_first = 0.4;

// An attempt starts again from nothing on another test, so that one must be this many times clearer.
constexpr double loyalty = 4;

const Confirmation* running_attempt(const Evidence& evidence, const Gap& gap) {
    const auto& all = evidence.confirmations;
    return !all.empty() && all.back().is_running && all.back().gap == gap ? &all.back() : nullptr;
}

/// The chance of a change in a gap, whose sides need not have been measured. 0 if it cannot be tested.
double chance_in(const Evidence& evidence, const Posterior& posterior, const Gap& gap) {
    const auto index = posterior.gap_at(gap.last);
    const auto& around = posterior.gaps[index];
    const bool is_broken = evidence.broken.contains(gap.after) || evidence.broken.contains(gap.last);
    return around.after > gap.after || (around != gap && is_broken)
               ? 0
               : posterior.probability_of(index) * evidence.prior.share(gap, around);
}

/// The share of a machine's spells that slow it by more than a step. On shared machines, they are mostly below 30%.
double spells_beyond(double step) {
    constexpr double usual_spell = 0.3;
    return 1 / (1 + square(square(step / usual_spell)));
}

/// A step far beyond all known noise is bet on by its size. Whatever the noise has been, the next visit outdoes all n
/// before it once in n + 1 times, which bounds what a pair can win.
stats::Bet on_size_if_far(stats::Bet bet, const KnownNoise& known, double noise, double beyond) {
    // Here a bet on the size wins about twice what one on the sign can.
    constexpr double far = 1.7;
    constexpr double least_degrees = 2;
    return known.spread.degrees >= least_degrees && std::abs(bet.expected) > far * noise
               ? stats::Bet{bet.expected, noise, (known.visits + 1) / beyond}
               : bet;
}

Alternate bet_on_level(const TestRuns& test, const stats::StepFit& fit, std::size_t step, const Cuts& cuts,
                       double switch_cost) {
    const stats::Bet bet{fit.levels[step + 1] - fit.levels[step],
                         std::sqrt(2 * square(fit.deviation) + fit.wander * stats::wander_over(1 + switch_cost))};
    const auto known = noise_between_visits(test, cuts);
    // The bet's distribution has twice the variance of its scale, as the difference of two visits has.
    return {.bet = on_size_if_far(bet, known, std::sqrt(known.spread.variance), spells_beyond(bet.expected)),
            .visit_runs = runs_a_visit(switch_cost)};
}

Alternate bet_on_share(const TestRuns& test, const stats::StepFit& fit, std::size_t step, const Cuts& cuts,
                       double switch_cost) {
    // A visit should be struck about this often, if that takes no longer than the build before it.
    constexpr double strikes_wanted = 6;
    constexpr double most_runs = 60;
    const double rise = std::abs(fit.levels[step + 1] - fit.levels[step]);
    const double runs = std::floor(std::min({strikes_wanted / rise, 1 + switch_cost, most_runs}));
    const auto known = noise_between_visits(test, cuts);
    const double noise = std::sqrt(2 * known.spread.variance / runs);
    const stats::Bet bet{stats::evened(fit.levels[step + 1]) - stats::evened(fit.levels[step]), noise};
    return {.bet = on_size_if_far(bet, known, noise, 1), .visit_runs = static_cast<std::size_t>(runs)};
}

/// Whether a gap's kept builds must be made afresh. The search chose them for differing, so they serve only for a step
/// that luck could hardly make among all the builds that it saw.
bool needs_fresh_builds(const TestRuns& test, const Confirmation* attempt, double expected) {
    constexpr double hardly = 0.005;
    if (attempt != nullptr) {
        const auto& contrast = attempt->contrasts[attempt->test];
        return contrast.is_within_luck() && contrast.builds && contrast.builds->is_spent;
    }
    const auto luck = luck_of(test).spread;
    return test.has_luck && std::abs(expected) < std::max(stats::usual_reach_of_luck(),
                                                          stats::student_quantile(1 - hardly, luck.degrees) *
                                                              luck.over_pairs(0, 1).error);
}

/// Bets on the test that the gap's change moves most clearly. An attempt keeps its test and its direction, unless its
/// own runs show that another test is the one that moves.
Alternate bet_on(const Evidence& evidence, const Posterior& posterior, const Gap& gap, const Terms& terms) {
    const auto index = posterior.gap_at(gap.last);
    const auto& hypothesis = *std::ranges::find_if(
        posterior.hypotheses, [&](const Hypothesis& one) { return std::ranges::binary_search(one.gaps, index); });
    const auto step = static_cast<std::size_t>(std::ranges::find(hypothesis.gaps, index) - hypothesis.gaps.begin());
    const auto cuts = posterior.cuts_at(hypothesis.gaps);
    const auto* attempt = running_attempt(evidence, gap);
    const double switch_cost = terms.switch_cost(gap);
    Alternate best{gap};
    double clearest = -1;
    for (std::size_t i = 0; i < posterior.leading.size(); ++i) {
        const auto& fit = hypothesis.fits[i];
        if (fit.levels.empty()) {
            continue;
        }
        const auto& test = evidence.tests[posterior.leading[i]];
        auto turn = (test.is_share ? bet_on_share : bet_on_level)(test, fit, step, cuts, switch_cost);
        auto& bet = turn.bet;
        const bool is_kept = attempt != nullptr && attempt->test == posterior.leading[i];
        const double clarity =
            (is_kept ? loyalty : 1) * std::abs(bet.expected) / std::hypot(bet.noise, fit.step_errors[step]);
        if (clarity > clearest) {
            bet.expected = is_kept ? std::copysign(bet.expected, attempt->direction) : bet.expected;
            best = {gap,
                    posterior.leading[i],
                    bet,
                    turn.visit_runs,
                    test.is_share && !is_kept,
                    needs_fresh_builds(test, is_kept ? attempt : nullptr, bet.expected)};
            clearest = clarity;
        }
    }
    return best;
}

/// A commit that the ranking points at is named before it is measured, so its first runs are its test.
std::optional<Gap> ranked_suspect(const Evidence& evidence, const Posterior& posterior) {
    for (const auto index : posterior.hypotheses.front().gaps) {
        const auto& around = posterior.gaps[index];
        const auto suspect = evidence.prior.likeliest_in(around);
        if (around.size() > 2 && chance_in(evidence, posterior, suspect) >= worth_testing_first &&
            std::ranges::count(evidence.confirmations, suspect, &Confirmation::gap) == 0) {
            return suspect;
        }
    }
    return std::nullopt;
}

} // namespace

const Confirmation* proof_of(const Evidence& evidence, const Gap& gap, double confidence) {
    const auto found = std::ranges::find_if(evidence.confirmations, [&](const Confirmation& attempt) {
        const auto& contrast = attempt.contrasts[attempt.test];
        const auto change = contrast.widest();
        // An exact count needs no statistics: one fresh pair must only show the change again.
        if (const auto& test = evidence.tests[attempt.test]; test.is_exact) {
            return attempt.gap == gap && attempt.direction * change.value > test.threshold / 4;
        }
        return attempt.gap == gap && attempt.log_winnings >= -std::log(test_level(confidence)) &&
               attempt.direction * change.value > change.margin() && !contrast.is_within_luck();
    });
    return found == evidence.confirmations.end() ? nullptr : &*found;
}

Step next_step(const Evidence& evidence, const Posterior& posterior, const Terms& terms) {
    const auto& best = posterior.hypotheses.front();
    const auto is_proved = [&](const Gap& gap) {
        return !evidence.needs_proof || proof_of(evidence, gap, terms.confidence) != nullptr;
    };
    if (!evidence.confirmations.empty()) {
        const auto& attempt = evidence.confirmations.back();
        if (attempt.is_running && !is_proved(attempt.gap) &&
            chance_in(evidence, posterior, attempt.gap) >= worth_going_on) {
            return bet_on(evidence, posterior, attempt.gap, terms);
        }
    }
    if (const auto step = step_at_ends(evidence, posterior, terms)) {
        return *step;
    }
    if (const auto suspect = evidence.needs_proof ? ranked_suspect(evidence, posterior) : std::nullopt) {
        return bet_on(evidence, posterior, *suspect, terms);
    }
    const auto are_all_at = [&](double probability) {
        return !best.gaps.empty() && std::ranges::all_of(best.gaps, [&](std::size_t gap) {
            return is_settled(evidence, posterior.gaps[gap]) && posterior.probability_of(gap) >= probability;
        });
    };
    for (const auto index : best.gaps) {
        if (const auto& gap = posterior.gaps[index]; !is_proved(gap)) {
            return are_all_at(worth_testing) ? Step(bet_on(evidence, posterior, gap, terms)) : Explore{};
        }
    }
    return are_all_at(terms.confidence) && posterior.probability_of_more_than(best.gaps.size()) < further_culprit
               ? Step(Outcome::found)
               : Explore{};
}

} // namespace regress::bisect
