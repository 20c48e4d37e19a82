#pragma once

#include "model/view.h"

/// What stands behind a signal, in sentences that a reader can check against its chart.
namespace regress::analysis {

/// How many results show a change of level, and how far beyond the noise. Empty for any other episode.
[[nodiscard]] std::string evidence_of(const Episode& episode);

/// On earlier visits to the new level, a short level that it ends, the host and the clock.
[[nodiscard]] std::vector<std::string> remarks_on(const SignalView& signal);

} // namespace regress::analysis
