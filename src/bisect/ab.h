#pragma once

#include "analysis/verdicts/baseline.h"
#include "bisect/measurer.h"
#include "model/gate.h"

namespace regress::bisect {

// Less than a job takes to start and to check out.
constexpr double cheap_seconds = 60;

struct AbOptions {
    std::size_t max_runs = 100;
    std::size_t max_cheap_runs = 0; ///< in its place, until all builds and runs have taken `cheap_seconds`
    double alpha = 0.05;
    std::size_t jobs = 1;
    Gate gate;
    bool fails_fast = false;         ///< the first verdict that fails the gate ends the test
    bool sharpens = false;           ///< a person reads the size of a change, so it is made exact while that is cheap
    std::optional<double> precision; ///< half the width of the wanted intervals, as a share
    std::optional<analysis::Baseline> past; ///< the base's branch, as its history has it
    bool is_past_alike = false;             ///< that history is of this machine alone
    std::function<bool(Key)> is_wanted;     ///< of the series that the runs give; all by default
};

/// Told before each pair how many benchmarks are undecided; 0 at the start.
using AbObserver = std::function<void(std::size_t undecided)>;

/// Measures the new side alone, and repeats what differs from the history. Says whether nothing still does, so that the
/// base need not be built.
[[nodiscard]] bool is_cleared_by_history(Measurer& measurer, const Sides& sides, const config::Settings& settings,
                                         const AbOptions& options);

/// Runs two revisions in turn until no benchmark is in doubt, or the runs are spent. A verdict is valid however early
/// that is. Benchmarks that are settled are not asked for again.
[[nodiscard]] ComparisonReport compare_revisions(Measurer& measurer, const Sides& sides,
                                                 const config::Settings& settings, const AbOptions& options,
                                                 const AbObserver& observer);

/// What the runs on record show.
[[nodiscard]] ComparisonReport comparison_so_far(const Measurer& measurer, const Sides& sides,
                                                 const config::Settings& settings, const AbOptions& options);

} // namespace regress::bisect
