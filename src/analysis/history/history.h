#pragma once

#include "analysis/history/scale.h"
#include "config/settings.h"
#include "model/condense.h"
#include "model/environment.h"
#include "model/episode.h"
#include "stats/iterations.h"

namespace regress::analysis {

/// The series of runs that are in order, sorted by key, with their identity settled.
[[nodiscard]] History build_history(std::vector<Run> runs);

[[nodiscard]] std::vector<double> values_of(const Series& series); ///< of its points that have one

[[nodiscard]] inline std::optional<stats::LateShift> late_shift(const Trial& trial) {
    return stats::late_shift(trial.iterations, trial.warmup);
}

[[nodiscard]] std::vector<Result> results_of(const History& history, RunIndex run);

/// What changed in the environment across one of a series' changes, its own settings and conditions included.
[[nodiscard]] std::vector<Difference> environment_changes(const History& history, const Episode& episode);

} // namespace regress::analysis
