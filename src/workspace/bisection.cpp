#include "workspace/bisection.h"

#include "bisect/suite.h"
#include "workspace/line_search.h"

#include <algorithm>

namespace regress::workspace {
namespace {

// Each further selection is a whole search. As many are made as one search names culprits.
constexpr std::size_t most_selections = 5;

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
    auto found = std::exchange(result.culprits, {});
    for (std::size_t selections = 1;; ++selections) {
        for (auto& culprit : found) {
            if (!tests.empty() && result.outcome == Outcome::found) {
                suite.check_rest(culprit);
            }
            add_culprit(result, std::move(culprit));
        }
        if (tests.empty() || result.outcome != Outcome::found) {
            return result;
        }
        const auto left = suite.unexplained();
        tests = left.empty() || selections == most_selections ? Selection{} : suite.next_few();
        auto more = tests.empty() ? BisectionResult{} : search_lines(measurer, causes, tests, options, observer);
        std::ranges::move(more.evidence, std::back_inserter(result.evidence));
        if (more.outcome != Outcome::found) {
            // If the clearest of them did not move after all, the first runs were misled.
            std::ranges::copy(more.outcome == Outcome::not_reproduced ? std::span<const TestMove>() : left,
                              std::back_inserter(result.unexplained));
            return result;
        }
        std::ranges::move(more.unexplained, std::back_inserter(result.unexplained));
        found = std::move(more.culprits);
    }
}

} // namespace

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
        result.unexplained.clear();
    }
    result.start = measurer.config().start;
    result.end = measurer.config().end;
    result.signal = measurer.config().signal;
    result.runs = records.runs.size();
    result.builds = records.builds.size();
    result.seconds = records.times().total;
    return result;
}

} // namespace regress::workspace
