#pragma once

#include "model/signal.h"

#include <span>

namespace regress::signals {

/// Whether the code or its environment moved the benchmarks between two runs. `own` are the runs of their
/// machine so far, in order.
/// It is the environment if the code stayed the same, or if the CPU, kernel or toolchain changed for good.
[[nodiscard]] Cause cause_between(std::span<const RunInfo> runs, std::span<const std::size_t> own, std::size_t start,
                                  std::size_t end);

} // namespace regress::signals
