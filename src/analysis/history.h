#pragma once

#include "analysis/scale.h"
#include "config/settings.h"
#include "model/history.h"

namespace regress::analysis {

/// Each trial's centre; for a bare value, that value.
[[nodiscard]] std::vector<double> trial_centres(const Measurement& measurement);

[[nodiscard]] Point condense(const Measurement& measurement, std::size_t run);

/// The series of runs that are in order, sorted by key.
[[nodiscard]] History build_history(std::vector<Run> runs);

[[nodiscard]] std::vector<double> values_of(const Series& series); ///< of its points that have one

/// What changed in the environment between two runs.
[[nodiscard]] std::vector<Difference> environment_changes(const RunInfo& before, const RunInfo& after);

} // namespace regress::analysis
