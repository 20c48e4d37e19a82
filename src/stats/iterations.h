#pragma once

#include <cstddef>
#include <optional>
#include <span>

/// What the iterations of one trial show.
namespace regress::stats {

struct SteadyState {
    std::size_t warmup = 0; ///< the iterations before it
    double centre = 0;      ///< the median
    double spread = 0;      ///< a robust standard deviation
    double wander = 0;      ///< the standard deviation between the means of the trial's quarters
};

/// The second half of the trial defines the steady state. The warm-up is the prefix with the largest sum of
/// clipped distances from it, less an allowance for each iteration (Page's CUSUM, run from the start). A level
/// that the trial keeps coming back to is no warm-up. A trial too short to tell has none, so that no data is
/// dropped on a guess.
[[nodiscard]] SteadyState steady_state(std::span<const double> iterations);

/// A lasting move within the steady state, such as thermal throttling.
struct LateShift {
    std::size_t index = 0;
    double change = 0; ///< after / before - 1
};

/// Found by `sign_split`. The move must also exceed 2% and twice the spread around it.
[[nodiscard]] std::optional<LateShift> late_shift(std::span<const double> iterations, std::size_t warmup);

} // namespace regress::stats
