#pragma once

#include "analysis/levels/segment.h"

/// When a step is news. A level at which a series has lately stayed is a mode, and one more stay there is no news until
/// it outlasts the others.
namespace regress::analysis {

enum class Permanence {
    young,     ///< its results are too few to show a level
    waiting,   ///< it may be one more stay in a mode
    over,      ///< it was one, and the newest result has left it
    returning, ///< it only ends a level that lasted under a week
    lasting,   ///< it is a new level, or has outlasted the earlier stays
    overdue    ///< it is so large and has lasted so long that it is told whatever the detector makes of it
};

[[nodiscard]] Permanence permanence_of(const Change& step, const Segmentation& series);

/// That the series goes back and forth between the two levels of a step, if it plainly does.
[[nodiscard]] std::optional<Episode> instability_in(const Change& step, const Segmentation& series);

} // namespace regress::analysis
