#pragma once

#include "bisect/range.h"

/// A commit may leave most runs as they were, and strike some. Levels do not show that, so the search then follows the
/// share of the runs that lie outside the usual band.
namespace regress::bisect {

/// The tests of which the end has runs like the start's, and between them others that are not.
[[nodiscard]] std::map<Key, Band> bands_of_outliers(const RangeState& state);

} // namespace regress::bisect
