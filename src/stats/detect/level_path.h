#pragma once

#include "stats/noise/density.h"

#include <span>
#include <vector>

namespace regress::stats {

// A series is short up to this many points.
constexpr std::size_t few_points = 16;

/// For each point, the posterior probability that the series' level jumped just before it.
///
/// Model: a hidden level on a grid stays put or, with the prior probability `hazards[t]`, jumps anywhere. Point t
/// is the level plus noise of the given shape and of standard deviation `scales[t]`. The forward-backward
/// recursion (Rabiner 1989) sums over every segmentation in time linear in the length, since a jump that forgets
/// its origin costs one sum for each point. The grid covers only levels that the series stays near.
[[nodiscard]] std::vector<double> jump_probabilities(std::span<const double> values, std::span<const double> scales,
                                                     std::span<const double> hazards, const NoiseDensity& noise);

} // namespace regress::stats
