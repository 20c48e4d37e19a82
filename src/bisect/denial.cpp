#include "bisect/denial.h"

#include "bisect/known_noise.h"
#include "bisect/pairs.h"
#include "stats/distributions.h"
#include "stats/robust.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

// Once no change is this likely, the runs that would show it are also those that the search needs most.
constexpr double worth_denying = 0.8;

// The fewest pairs that are judged by their own spread. With five, all fall on one side by chance once in 32 times.
constexpr double least_pairs = 5;

double upper_bound(const TestRuns& test, const stats::Estimate& change, double confidence) {
    return test.wanted(change.value) +
           stats::student_quantile(1 - test_level(confidence), change.degrees) * change.error;
}

/// Whether the runs of a test's ends differ by less than is being chased (one-sided tests; Schuirmann 1987).
bool do_runs_agree(const Evidence& evidence, std::size_t index, double confidence) {
    const auto& test = evidence.tests[index];
    const auto& ends = evidence.ends[index];
    if (test.is_exact) {
        return ends.pairs > 0 && test.wanted(ends.change.value) < test.least;
    }
    if (test.is_share) {
        return test.wanted(ends.change.value) + ends.change.margin() < test.least;
    }
    if (ends.pairs >= least_pairs && upper_bound(test, ends.change, confidence) < test.least) {
        return true;
    }
    // The known noise holds only once a second visit to an end has agreed with it. Without a history it takes both.
    const auto known = noise_between_visits(test.at_ends(evidence.last), {evidence.last}).spread;
    return ends.pairs >= 1 && known.degrees >= (test.past_noise ? degrees_of_history + 1 : 2) &&
           upper_bound(test, known.over_pairs(ends.change.value, ends.pairs), confidence) < test.least;
}

/// Whether the luck of kept builds could hide the whole of a change. A threshold is set at half of one.
bool may_luck_hide(const TestRuns& test, const Contrast& ends, double confidence) {
    return ends.builds && upper_bound(test, ends.builds->change, confidence) >= 2 * test.least;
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

/// The model knows nothing of luck, so it may chase a change that is only in the ends' kept builds. That is looked into
/// once a suspect has failed its test.
bool may_be_luck(const Evidence& evidence, const Posterior& posterior, double confidence) {
    const auto& attempts = evidence.confirmations;
    return !attempts.empty() && std::ranges::none_of(attempts, [&](const Confirmation& attempt) {
        return attempt.is_running || proof_of(evidence, attempt.gap, confidence) != nullptr;
    }) && std::ranges::all_of(posterior.leading, [&](std::size_t test) {
        return evidence.ends[test].is_within_luck();
    });
}

/// In a farm, each test has only the runs on its own model.
std::size_t most_runs_at_end(const Evidence& evidence) {
    std::size_t most = 0;
    for (const auto& test : evidence.tests) {
        most = std::max(most, test.values_at_ends(evidence.last)[1].size());
    }
    return most;
}

} // namespace

double test_level(double confidence) {
    return std::min(0.05, 5 * (1 - confidence));
}

std::optional<Step> step_at_ends(const Evidence& evidence, const Posterior& posterior, const Terms& terms) {
    const auto all_leading = [&](auto holds) { return std::ranges::all_of(posterior.leading, holds); };
    const auto& best = posterior.hypotheses.front();
    const bool agree = all_leading([&](std::size_t test) { return do_runs_agree(evidence, test, terms.confidence); });
    const bool show_nothing =
        posterior.gaps.size() == 1 && all_leading([&](std::size_t test) {
            const auto& ends = evidence.ends[test];
            return ends.pairs > 0 && evidence.tests[test].wanted(ends.change.value) < evidence.tests[test].least / 2;
        });
    const bool is_luck = may_be_luck(evidence, posterior, terms.confidence);
    const bool is_doubted = best.gaps.empty() ? best.probability >= worth_denying : is_unwanted(evidence, posterior);

    const bool may_deny = agree || show_nothing || is_luck || is_doubted;

    const auto runs_at_end = most_runs_at_end(evidence);
    // Outliers are looked for before a change is denied, and sooner where coming back to the end would take a build.
    const Gap whole{0, evidence.last};
    const double switch_cost = terms.switch_cost(whole);
    if (evidence.sought == Sought::either && runs_at_end < runs_to_show_a_share &&
        (agree || (may_deny && switch_cost > 0))) {
        return Prolong{runs_to_show_a_share - runs_at_end};
    }
    if (!may_deny) {
        return std::nullopt;
    }
    const bool may_hide = !all_leading(
        [&](std::size_t test) { return !may_luck_hide(evidence.tests[test], evidence.ends[test], terms.confidence); });
    if (agree && !may_hide) {
        return Outcome::not_reproduced;
    }
    const auto lead = posterior.leading.front();
    const auto& ends = evidence.ends[lead];
    const bool do_builds_differ = ends.is_within_luck() && std::abs(ends.change.value) > ends.change.margin();
    const auto visit_runs = runs_a_visit(switch_cost);
    return Alternate{.gap = whole,
                     .visit_runs = evidence.tests[lead].is_share && visit_runs > 1 ? runs_to_show_a_share : visit_runs,
                     .renews = (agree || is_luck || do_builds_differ) && (!ends.builds || ends.builds->is_spent)};
}

} // namespace regress::bisect
