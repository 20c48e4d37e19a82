#pragma once

#include "bisect/pairs.h"
#include "bisect/range.h"

namespace regress::bisect {

/// Picks the rounds that compared two revisions in turn, on the range's tests.
[[nodiscard]] Counts checks_in(const Records& records, const Range& range);

/// What the records say about a range, without a posterior.
[[nodiscard]] RangeState gather(const Measurer& measurer, const Range& range, const SearchOptions& options);

} // namespace regress::bisect
