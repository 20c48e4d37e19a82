#pragma once

#include "analysis/history/scale.h"
#include "bisect/gauge.h"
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
    std::array<std::size_t, 2> builds{};                   ///< that gave them, as `Records::build_of` has it
    std::array<std::span<const RunRecord* const>, 2> runs; ///< valid as long as the `Pairs` are

    [[nodiscard]] double difference_on(const analysis::Scale& scale) const {
        return scale.to(values[1]) - scale.to(values[0]);
    }
};

struct Pairs {
    struct Pair {
        std::array<std::vector<const RunRecord*>, 2> runs;
        std::size_t round = 0;
        std::array<std::size_t, 2> builds{};
    };
    std::vector<Pair> pairs;
    double weight = 1; ///< what one pair is worth, as `stats/paired.h` has it

    [[nodiscard]] std::vector<PairValues> of(const Gauge& gauge) const;
};

using Counts = std::function<bool(std::size_t round)>;

/// The pairs in the rounds that `counts` picks. They point into the records.
[[nodiscard]] Pairs pairs_in(const Measurer& measurer, const Sides& sides, const Counts& counts);

[[nodiscard]] std::vector<double> differences_on(const analysis::Scale& scale, std::span<const PairValues> pairs);

/// What pairs of runs on kept builds show, where each pair of builds counts once.
struct BuildPairs {
    std::vector<double> means; ///< the middle of the differences on each
    std::size_t on_latest = 0; ///< the pairs of runs

    BuildPairs(const analysis::Scale& scale, std::span<const PairValues> pairs);

    /// Whether the latest builds have been run enough to be replaced. Later ones get more runs, so that a change which
    /// luck never ceases to explain costs few builds.
    [[nodiscard]] bool is_spent() const { return on_latest >= std::max<std::size_t>(3, means.size()); }
};

/// How many runs a visit takes with one checkout.
[[nodiscard]] std::size_t runs_a_visit(double build_cost);

struct PairPlan {
    std::size_t visit_runs = 1; ///< with one checkout
    std::size_t jobs = 1;       ///< the workers of a cluster or a farm
    std::size_t most_runs = 2;
    bool stays = false; ///< with one checkout, the visit is to the side that is built
};

/// The round that adds a pair, or enough for all workers.
[[nodiscard]] Round next_pair(const Measurer& measurer, Check check, const PairPlan& plan);

} // namespace regress::bisect
