#pragma once

#include "bisect/range.h"

/// A commit may leave most runs as they were, and strike some. Levels do not show that, so the search then follows the
/// share of the runs that lie outside the usual band.
namespace regress::bisect {

/// The values of two revisions' runs, in order and on one scale.
using SideValues = std::array<std::vector<double>, 2>;

/// The usual band, if the later revision has runs like the earlier one's, and scattered among them others that stand
/// clear of those and at least `least` away. `tests` is how many are looked at.
[[nodiscard]] std::optional<Band> band_of_outliers(const SideValues& values, double least, std::size_t tests);

/// The tests for which that holds of a range's ends, with bands in their own units.
[[nodiscard]] std::map<Key, Band> bands_of_outliers(const RangeState& state);

} // namespace regress::bisect
