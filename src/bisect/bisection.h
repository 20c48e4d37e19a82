#pragma once

#include "bisect/line.h"

namespace regress::bisect {

/// Finds which cause moved the tests, if several changed; then the points on its line; and follows each culprit into
/// the lines within it. Of a long suite it follows a few benchmarks at a time.
[[nodiscard]] BisectionResult find_culprits(Measurer& measurer, const Repositories& repositories, const Causes& causes,
                                            const SearchOptions& options, const Observer& observer);

/// Sets a result's runs, builds and time.
void add_cost(BisectionResult& result, const Records& records);

} // namespace regress::bisect
