#pragma once

#include "analysis/levels/segment.h"

/// A level that a series has visited before is a mode, and one more stay there is no news until it outlasts the others.
namespace regress::analysis {

enum class Standing {
    lasting,  ///< it is a new level, or has outlasted the visits
    waiting,  ///< it may be one more visit
    over,     ///< the newest result has left it
    returning ///< it only ends a level that lasted under a week
};

[[nodiscard]] Standing standing_of(const Change& step, const Segmentation& series);

/// That the series goes back and forth between the two levels of a step, if it plainly does.
[[nodiscard]] std::optional<Episode> instability_in(const Change& step, const Segmentation& series);

} // namespace regress::analysis
