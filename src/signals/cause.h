#pragma once

#include "model/signal.h"

#include <span>

namespace regress::signals {

/// Whether the code or its environment moved the benchmarks between two runs. `own` are the runs of their
/// machine so far, in order.
/// It is the environment if the code stayed the same, or if the CPU, kernel or toolchain changed for good.
[[nodiscard]] Cause cause_between(std::span<const RunInfo> runs, std::span<const RunIndex> own, RunIndex start,
                                  RunIndex end);

/// Whether the clock moved by at least half as much as a change of speed, and in the way that would make it.
[[nodiscard]] bool clock_explains(const Episode& episode);

/// `between` is the `cause_between` its runs. A new version, host or clock is the environment too. A setting of the
/// benchmark that changed leaves the cause unknown.
void record_cause(Finding& finding, Cause between, KeyChanges changes);

/// The cause that people are given: the recorded one, unless the shape of the signal speaks against it.
[[nodiscard]] Cause cause_of(const Signal& signal);

} // namespace regress::signals
