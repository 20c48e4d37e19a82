#pragma once

#include "bisect/range.h"

namespace regress::bisect {

/// Spares a search most of a long suite. The whole suite is run at the two ends and once at each culprit; between them
/// the search follows the few benchmarks that tell the most for their time.
class Suite {
public:
    /// `whole` spans the change, and outlives this.
    Suite(Measurer& measurer, const Range& whole, const SearchOptions& options)
        : measurer_(measurer), whole_(whole), options_(options) {}

    /// Runs the whole suite until a few benchmarks have plainly moved, and gives those. Gives none if the search is
    /// better off with all: they are few, builds take most of the time, or `run` cannot run a part.
    [[nodiscard]] Selection first_few(const Observer& observer);

    /// Runs the whole suite on both sides of a culprit, and adds to its moves those that the ends had shown.
    void check_rest(Culprit& culprit) const;

    /// A few of the benchmarks with a remainder that have not been followed yet.
    [[nodiscard]] Selection next_few(std::span<const TestMove> remainder);

private:
    [[nodiscard]] Selection worth_following(const RangeState& state, const std::set<Key>& keys) const;
    [[nodiscard]] Selection follow(Selection few);

    Measurer& measurer_;
    const Range& whole_;
    const SearchOptions& options_;
    std::vector<Selection> followed_;
};

} // namespace regress::bisect
