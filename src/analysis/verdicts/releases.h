#pragma once

#include "analysis/history/history.h"
#include "model/comparison.h"

namespace regress::analysis {

/// Compares two runs of a history, of which `base` may be the later one. Each machine is taken as of its own latest
/// run.
///
/// A side's figure is the median of its level's runs, up to its own and less the spikes. A change is called only if the
/// whole history shows one between them, as `segment` has it, so that the verdicts agree with the charts.
[[nodiscard]] ComparisonReport compare_releases(const History& history, RunIndex base, RunIndex next,
                                                const config::Settings& settings);

} // namespace regress::analysis
