#include "workspace/bisection.h"

#include "bisect/farm.h"
#include "bisect/means.h"
#include "bisect/remainder.h"
#include "bisect/suite.h"
#include "support/text.h"
#include "workspace/line_search.h"

#include <algorithm>

namespace regress::workspace {
namespace {

/// A culprit may be met twice: on two branches of one merge, or through two selections.
void add_culprit(BisectionResult& result, Culprit culprit) {
    const auto known = std::ranges::find_if(result.culprits, [&](const Culprit& one) {
        return one.subject == culprit.subject && one.repository == culprit.repository && one.name() == culprit.name();
    });
    if (known == result.culprits.end()) {
        result.culprits.push_back(std::move(culprit));
        return;
    }
    for (const auto& move : culprit.moves) {
        if (std::ranges::count(known->moves, move.key, &TestMove::key) == 0) {
            known->moves.push_back(move);
        }
    }
}

BisectionResult search_suite(Measurer& measurer, const Causes& causes, const SearchOptions& options,
                             const Observer& observer) {
    const auto whole = whole_range(causes, measurer.config());
    bisect::Suite suite(measurer, whole, options);
    auto tests = suite.first_few(observer);
    auto result = search_lines(measurer, causes, tests, options, observer);
    if (!tests.empty() && result.outcome == Outcome::not_reproduced) {
        // The change may need the benchmarks that run before these, or may lie in others.
        tests.clear();
        result = search_lines(measurer, causes, tests, options, observer);
    }
    // Only medians that show nothing give way to the means, so that their noise cannot lead another search astray.
    auto chosen = options;
    if (result.outcome == Outcome::not_reproduced) {
        chosen.means = bisect::means_that_moved(measurer, whole, options);
    }
    if (!chosen.means.empty()) {
        if (auto again = search_lines(measurer, causes, tests, chosen, observer);
            again.outcome != Outcome::not_reproduced) {
            result = std::move(again);
            result.explanation =
                text::trim("The median iteration does not show the change, so the search followed the mean. " +
                           result.explanation);
        }
    }
    auto found = std::exchange(result.culprits, {});
    for (std::size_t selections = 1;; ++selections) {
        for (auto& culprit : found) {
            if (!tests.empty() && result.outcome == Outcome::found) {
                suite.check_rest(culprit);
            }
            add_culprit(result, std::move(culprit));
        }
        if (result.outcome != Outcome::found) {
            return result;
        }
        auto known = result.culprits;
        known.insert(known.end(), result.outside.begin(), result.outside.end());
        result.unexplained = remainder_of(measurer, whole, chosen, known);
        tests = tests.empty() || result.unexplained.empty() || selections == bisect::most_changes
                    ? Selection{}
                    : suite.next_few(result.unexplained);
        if (tests.empty()) {
            return result;
        }
        auto more = search_lines(measurer, causes, tests, options, observer);
        std::ranges::move(more.evidence, std::back_inserter(result.evidence));
        more.culprits.resize(more.outcome == Outcome::found ? more.culprits.size() : 0);
        found = std::move(more.culprits);
    }
}

} // namespace

void add_cost(BisectionResult& result, const bisect::Records& records) {
    result.runs = records.runs.size();
    result.builds = records.builds.size();
    result.seconds = records.seconds();
    const auto* overall = result.overall.empty() ? nullptr : result.overall[0].key;
    result.logged_test = result.evidence.empty() ? overall : result.evidence[0].test;
    for (const auto& run : records.runs) {
        result.log.push_back({.revision = bisect::full_name(run.revision),
                              .machine = run.machine().empty() ? run.node : run.machine(),
                              .seconds = run.seconds,
                              .value = run.figure(result.logged_test),
                              .failure = run.failure,
                              .environment = run.environment});
    }
}

BisectionResult bisect(Measurer& measurer, const Causes& causes, const SearchOptions& options,
                       const Observer& observer) {
    const auto& records = measurer.records();
    auto result =
        are_one(records, causes.ends())
            ? BisectionResult{.outcome = Outcome::not_reproduced,
                              .explanation =
                                  "The two ends build the same artifacts, so no commit between them is the cause."}
            : search_suite(measurer, causes, options, observer);
    if (result.outcome != Outcome::found) {
        result.suspects.insert(result.suspects.begin(), result.culprits.begin(), result.culprits.end());
        result.culprits.clear();
    }
    const auto models = measurer.config().recipe.runner == config::Runner::remote
                            ? bisect::models_not_compared(records, whole_range(causes, measurer.config()))
                            : std::vector<std::string>{};
    if (!models.empty()) {
        result.explanation = text::trim(result.explanation + " Too few runs landed on " + text::join(models, ", ") +
                                        " to compare the ends there.");
    }
    result.start = measurer.config().start;
    result.end = measurer.config().end;
    result.signal = measurer.config().signal;
    add_cost(result, records);
    return result;
}

} // namespace regress::workspace
