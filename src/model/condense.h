#pragma once

#include "model/history.h"

namespace regress {

/// Each trial's centre; for a bare value, that value.
[[nodiscard]] std::vector<double> trial_centres(const Measurement& measurement);

[[nodiscard]] Point condense(const Measurement& measurement, RunIndex run);

/// The largest of a measurement's trials over the smallest, if they differ so much that they can hardly be repeats.
[[nodiscard]] std::optional<double> discord(const Measurement& measurement);

} // namespace regress
