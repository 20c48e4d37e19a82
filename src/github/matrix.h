#pragma once

#include "config/settings.h"

/// On-demand inputs to a job matrix.
namespace regress::github {

/// Each axis's input as typed: `all`, or values between commas. An empty one means the axis's default.
using Inputs = Labels;

/// The inputs of a manual run, or those that the settings give for a pull request's labels or a pushed tag.
[[nodiscard]] Inputs inputs_from_event(const config::Matrix& matrix, const std::string& event);

/// Throws for an unknown input or value, for no jobs, and for more than GitHub allows.
[[nodiscard]] std::vector<Labels> expand(const config::Matrix& matrix, const Inputs& inputs);

/// The jobs that measure any of these benchmarks.
[[nodiscard]] std::vector<Labels> jobs_for(const config::Matrix& matrix, const std::vector<SeriesKey>& benchmarks);

/// For `fromJson`: each axis's list, `include`, and the whole as `matrix`. A value with an alias is replaced by
/// it, and kept as `<axis>_name`.
[[nodiscard]] Labels matrix_outputs(const config::Matrix& matrix, const std::vector<Labels>& jobs);

[[nodiscard]] std::vector<Labels> with_aliases(const config::Matrix& matrix, std::vector<Labels> jobs);

} // namespace regress::github
