#pragma once

#include "bisect/measurer.h"
#include "model/gate.h"

namespace regress::bisect {

struct AbOptions {
    std::size_t max_runs = 100;
    double alpha = 0.05;
    std::optional<double> build_cost; ///< in runs; measured if absent
    std::size_t jobs = 1;
    Gate stop_at;                       ///< the first verdict that fails it ends the test
    std::function<bool(Key)> is_wanted; ///< of the series that the runs give; all by default
};

/// Told before each pair how many benchmarks are undecided; 0 at the start.
using AbObserver = std::function<void(std::size_t undecided)>;

/// Runs two revisions in turn until every benchmark is shown to differ or to lie within the smallest effect, or the
/// runs are spent. The intervals stay valid however early that is. Benchmarks that are settled are not asked for again.
[[nodiscard]] ComparisonReport compare_revisions(Measurer& measurer, const Sides& sides,
                                                 const config::Settings& settings, const AbOptions& options,
                                                 const AbObserver& observer);

/// What the runs on record show.
[[nodiscard]] ComparisonReport comparison_so_far(const Measurer& measurer, const Sides& sides,
                                                 const config::Settings& settings, const AbOptions& options);

} // namespace regress::bisect
