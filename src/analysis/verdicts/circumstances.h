#pragma once

#include "config/settings.h"
#include "model/comparison.h"
#include "model/run.h"

#include <span>

/// What two runs say of a series without any statistics.
namespace regress::analysis {

/// The rows for the series that at most one side measured.
[[nodiscard]] std::vector<Comparison> unpaired_rows(const Run& base, const Run& next, const config::Settings& settings);

/// Adds the caveats that the rest of the two runs give: failed or unlike repeats, a ratio's terms, the work behind a
/// load, and the length of answers.
void add_circumstances(std::span<Comparison> rows, const Run& base, const Run& next, const config::Settings& settings);

} // namespace regress::analysis
