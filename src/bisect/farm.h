#pragma once

#include "bisect/range.h"

/// In a farm, each run lands on some model of device. A benchmark is a test of its own on each model, so runs are only
/// ever compared within one, and a change that shows on one model alone is found too.
namespace regress::bisect {

/// The ends that should be run next, so that the models on which most runs land have been seen at both. Throws if no
/// model ever comes twice.
[[nodiscard]] std::vector<std::size_t> ends_to_run(const Records& records, const Range& range);

} // namespace regress::bisect
