#pragma once

#include "analysis/compare.h"

namespace regress::analysis {

/// TorchServe's gate: tonight against the nights of the window, on the eleven metrics that its own script checks.
/// With `deviation`, a metric fails when it is worse than its mean by more than that share; without, when it
/// stands out from its own noise.
[[nodiscard]] ComparisonReport validate(std::vector<Run> window, Run tonight, const config::Settings& settings,
                                        std::optional<double> deviation);

} // namespace regress::analysis
