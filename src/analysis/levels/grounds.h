#pragma once

#include "analysis/levels/segment.h"

namespace regress::analysis {

/// What the results show beside the figures of one of a series' changes: how many bear it out, whether the series has
/// been there before, and on which hosts and at which clocks it ran.
[[nodiscard]] Grounds grounds_of(const Segmentation& series, std::span<const stats::Partition::Change> changes,
                                 std::size_t which, const Timeline& timeline);

/// The series' visits to the new level of a change, before it.
[[nodiscard]] stats::Visits visits_before(const Segmentation& series, ResultIndex first, double before, double after,
                                          std::size_t memory = SIZE_MAX);

} // namespace regress::analysis
