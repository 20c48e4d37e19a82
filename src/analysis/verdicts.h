#pragma once

#include "config/settings.h"
#include "model/findings.h"

/// The verdicts that need no statistics. `compare`, `ab` and `validate` estimate moves each in its own
/// way, and share all that follows from them.
namespace regress::analysis {

/// The rows for the series that at most one side measured.
[[nodiscard]] std::vector<Comparison> unpaired_rows(const Run& base, const Run& next, const config::Settings& settings);

/// Takes back a verdict on a move that is not judged, and gives one for a budget that is crossed.
void apply_policy(Comparison& row, const config::Policy& policy);

/// Takes back the improvement of a ratio whose reference moved, sorts the rows worst first, and works out the geometric
/// mean.
void conclude(ComparisonReport& report);

} // namespace regress::analysis
