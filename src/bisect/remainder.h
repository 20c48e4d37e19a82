#pragma once

#include "bisect/range.h"

namespace regress::bisect {

/// What the culprits leave of each test's change between the ends of `whole`: from the level to which they lead, to
/// that of the end. Where the runs so far suggest any, the ends are run in turn three more times, which must bear it
/// out.
[[nodiscard]] std::vector<TestMove> remainder_of(Measurer& measurer, const Range& whole, const SearchOptions& options,
                                                 std::span<const Culprit> culprits);

} // namespace regress::bisect
