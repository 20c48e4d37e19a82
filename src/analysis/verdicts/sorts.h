#pragma once

#include "analysis/verdicts/pairs.h"

namespace regress::analysis {

/// The groups of pairs that learn their noise from each other. Exact figures would make timings look quiet, and noisy
/// ones would hide a change in exact ones. So a metric with enough series is a group, the rest are grouped by their
/// sort, and in a group that is plainly noisy, those that repeat to the last digit are set apart.
[[nodiscard]] std::vector<std::vector<Pair*>> group_by_sort(std::span<Pair* const> pairs);

/// Settles which pairs have no noise, by what the others of their metric show.
void find_exact(std::span<Pair> pairs);

} // namespace regress::analysis
