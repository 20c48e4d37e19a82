#pragma once

#include "analysis/history/history.h"

#include <unordered_map>

/// Shared runners differ in speed, in all benchmarks alike, and results seldom say which one they had. The median move
/// of a run's timings shows it.
namespace regress::analysis {

/// Empty unless the whole suite keeps jumping from one run to the next. It is then each timing's noise on one runner,
/// from the differences between each run and the other that is most like it.
[[nodiscard]] std::unordered_map<Key, double> noise_on_one_runner(const History& history,
                                                                  const config::Settings& settings);

/// Where the suite jumps so, puts the history's timings as the runner of `next` would have given them, as far as
/// earlier runners were that fast or slow. Gives how much slower than the fastest that runner is then taken to be;
/// nothing otherwise.
std::optional<double> put_on_runner_of(const Run& next, History& history, const config::Settings& settings);

} // namespace regress::analysis
