#pragma once

#include "analysis/nightly/judging.h"

namespace regress::analysis {

/// Gives figures to what the detector has seen on a run. Keeps what the results show, of one change in one series only
/// the surest, and holds back what may be one more visit to a mode.
[[nodiscard]] std::vector<Finding> findings_of(std::vector<Sighting> sightings, std::span<const Signal> signals,
                                               const Monitor& monitor, RunIndex run, const Evidence& evidence);

} // namespace regress::analysis
