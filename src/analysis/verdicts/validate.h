#pragma once

#include "analysis/verdicts/compare.h"

namespace regress::analysis {

/// TorchServe's gate: the window's last night against the others, on the eleven metrics that its own script checks
/// and the failed requests.
/// With `deviation`, a metric fails when it is worse than its mean by more than that share; without, when it
/// stands out from its own noise.
[[nodiscard]] ComparisonReport validate(std::vector<Run> window, const config::Settings& settings,
                                        std::optional<double> deviation);

} // namespace regress::analysis
