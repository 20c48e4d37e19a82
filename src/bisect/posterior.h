#pragma once

#include "stats/step_model.h"

#include <optional>
#include <set>

/// The search's beliefs. Commits are positions in a line, from 0 to `last`; nothing here knows git or processes.
namespace regress::bisect {

struct TestRuns {
    std::vector<stats::RunValue> runs;
    double threshold = 0.01; ///< the size of change being chased
    std::optional<double> expected;
    double direction = 0; ///< 1 or -1 if only one is wanted
};

struct Evidence {
    std::size_t last = 1;
    std::vector<TestRuns> tests; ///< each has runs at both ends
    std::set<std::size_t> broken;
};

/// The commits after one measured commit, up to and including the next.
struct Gap {
    std::size_t after = 0;
    std::size_t last = 0;
    [[nodiscard]] std::size_t size() const { return last - after; }
};

struct Hypothesis {
    std::vector<std::size_t> gaps; ///< those that hold a change, in order
    double probability = 0;
    std::vector<stats::StepFit> fits; ///< for each leading test
};

/// A posterior over the number of changes, their places and sizes, and the noise.
///
/// Commits in one gap cannot be told apart, so a hypothesis is a set of gaps and costs the same in a range of any
/// length. Each change moves each test with a fixed probability, and at least one. Tests measured in one process
/// share its luck, so their evidence is tempered by their correlation.
struct Posterior {
    std::vector<Gap> gaps;
    std::vector<Hypothesis> hypotheses; ///< likeliest first
    std::vector<std::size_t> leading;   ///< the tests that steer the search, clearest first

    [[nodiscard]] double probability_of(std::size_t gap) const;
    [[nodiscard]] double probability_of_more_than(std::size_t changes) const;
};

[[nodiscard]] Posterior infer(const Evidence& evidence);

/// One test's levels, given the gaps that hold changes. Nothing if it has no run in some segment.
[[nodiscard]] std::optional<stats::StepFit> fit_test(const TestRuns& test, const std::vector<Gap>& gaps,
                                                     const std::vector<std::size_t>& chosen);

} // namespace regress::bisect
