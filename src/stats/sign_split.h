#pragma once

#include <optional>
#include <span>

namespace regress::stats {

/// Where the share of values above `middle` changes most, if that is by at least `least_z` standard errors: the
/// number of values before the change. Signs are fair coins whatever the noise's shape (Pettitt 1979).
[[nodiscard]] std::optional<std::size_t> sign_split(std::span<const double> values, double middle,
                                                    std::size_t shortest_side, double least_z);

} // namespace regress::stats
