#pragma once

#include "analysis/history/history.h"
#include "analysis/verdicts/past_noise.h"
#include "analysis/verdicts/verdict.h"

namespace regress::analysis {

/// Whether the base's trials are repeats within one run, or separate runs of the history, as with `both_runs` the
/// new side's are too.
enum class BaseTrials { repeats, runs, both_runs };

// A change is called when it is over twice as likely as not, and its own interval excludes 0.
constexpr double usual_certainty = 0.7;

/// Estimates how each series of two runs moved, with the trial as the unit of evidence. Noise comes from the repeats on
/// either side; without repeats, from `noises`; without that, from how the other benchmarks moved. The rows are yet to
/// be concluded.
[[nodiscard]] ComparisonReport estimate_moves(const Run& base, const Run& next, const config::Settings& settings,
                                              const PastNoises& noises = {}, double certainty = usual_certainty,
                                              BaseTrials base_trials = BaseTrials::repeats);

/// The same with verdicts, where there is no more to say of the two runs.
[[nodiscard]] ComparisonReport compare(const Run& base, const Run& next, const config::Settings& settings,
                                       const PastNoises& noises = {});

} // namespace regress::analysis
