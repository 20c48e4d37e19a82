#pragma once

#include "analysis/history/history.h"

/// Shared runners differ in speed, in all benchmarks alike, and results seldom say which one they had. The median move
/// of a run's timings shows it.
namespace regress::analysis {

/// Whether a history's whole suite keeps jumping from one run to the next.
[[nodiscard]] bool has_unlike_runners(const History& history, const config::Settings& settings);

/// Where it does, puts the history's timings as the runner of `next` would have given them, as far as earlier runners
/// were that fast or slow. Gives how much slower than the fastest that runner is then taken to be; nothing otherwise.
std::optional<double> put_on_runner_of(const Run& next, History& history, const config::Settings& settings);

} // namespace regress::analysis
