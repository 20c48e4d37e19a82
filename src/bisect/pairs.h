#pragma once

#include "bisect/measurer.h"

/// Measuring two revisions in turn, so that the machine's spells fall on both alike.
///
/// With kept builds, a pair is one run of each in random order. With one checkout a switch costs a build, so the
/// revisions are visited in turn, a visit's best run stands for it, and each visit pairs with the one before. In a
/// farm, a run pairs with the next of the other side that lands on its model of device.
namespace regress::bisect {

/// One test's two figures in a pair, and the round whose bet it settles.
struct PairValues {
    std::array<double, 2> values{};
    std::size_t round = 0;
};

struct Pairs {
    struct Pair {
        std::array<std::vector<const RunRecord*>, 2> runs;
        std::size_t round = 0;
    };
    std::vector<Pair> pairs;
    double weight = 1; ///< what one pair is worth, as `stats/paired.h` has it

    [[nodiscard]] std::vector<PairValues> of(Key key, Better better) const;
};

/// The pairs in the rounds that `counts` picks. They point into the records.
[[nodiscard]] Pairs pairs_in(const Measurer& measurer, const Sides& sides,
                             const std::function<bool(std::size_t round)>& counts);

/// The round that adds a pair, or enough for `jobs` workers of a cluster or a farm, in at most `most_runs` runs (two or
/// more).
[[nodiscard]] Round next_pair(const Measurer& measurer, Check check, double build_cost, std::size_t jobs,
                              std::size_t most_runs);

} // namespace regress::bisect
