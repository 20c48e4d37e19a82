#pragma once

#include <vector>

namespace regress {

/// Linear interpolation between order statistics, as NumPy's default. Both give 0 for no values.
[[nodiscard]] double quantile(std::vector<double> values, double share);
[[nodiscard]] double median(std::vector<double> values);

} // namespace regress
