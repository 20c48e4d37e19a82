#pragma once

#include "model/history.h"

/// A result's figure is its median iteration, which a slowdown in under half of the iterations leaves alone. So the
/// iterations' mean is kept beside it, and can be read as a series of its own.
namespace regress {

/// The mean of the iterations after warm-up. Nothing for a summary or a bare value.
[[nodiscard]] std::optional<double> iteration_mean(const Measurement& measurement);

/// That, or for a summary the harness's own figure. Nothing for a bare value.
[[nodiscard]] std::optional<double> mean_of(const Measurement& measurement);

/// Call this before dropping any of a trial's iterations.
void keep_mean(Trial& trial);

/// The series of a series' means.
[[nodiscard]] Key mean_key(Key key);
[[nodiscard]] bool is_mean_key(Key key);

/// Undoes `mean_key`. Any other key is its own.
[[nodiscard]] Key median_key(Key key);

/// What a point that `has_mean` is in the series of means.
[[nodiscard]] Point mean_point(Point point);

} // namespace regress
