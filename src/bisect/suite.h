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
    void check_rest(Culprit& culprit);

    /// A few that moved between the ends, and that no culprit so far accounts for.
    [[nodiscard]] Selection next_few();

    /// All of those.
    [[nodiscard]] std::vector<TestMove> unexplained() const;

private:
    [[nodiscard]] Selection worth_following(const RangeState& state) const;
    [[nodiscard]] Selection follow(Selection few);

    Measurer& measurer_;
    const Range& whole_;
    const SearchOptions& options_;
    std::vector<Selection> followed_;
    std::set<std::string> explained_;
};

} // namespace regress::bisect
