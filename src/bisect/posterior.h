#pragma once

#include "bisect/fitter.h"

namespace regress::bisect {

constexpr std::size_t most_changes = 5;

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

    [[nodiscard]] bool has_measured(std::size_t position) const;

    /// The gap that holds a commit after the first.
    [[nodiscard]] std::size_t gap_at(std::size_t position) const;
    [[nodiscard]] double probability_of(std::size_t gap) const;
    [[nodiscard]] double probability_of_more_than(std::size_t changes) const;
    [[nodiscard]] Cuts cuts_at(const std::vector<std::size_t>& chosen) const;
};

[[nodiscard]] Posterior infer(const Evidence& evidence, Fitter& fitter);

} // namespace regress::bisect
