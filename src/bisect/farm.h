#pragma once

#include "bisect/range.h"

/// In a farm, each run lands on some model of device. A benchmark is a test of its own on each model, so runs are only
/// ever compared within one, and a change that shows on one model alone is found too.
namespace regress::bisect {

/// A rare model would take more runs to meet at both ends than a search loses by passing its runs over. But before a
/// change is denied, all but the rarest must have been compared.
constexpr double share_lost_in_search = 0.15;
constexpr double share_lost_in_denial = 0.02;

/// The ends that should be run next, while more than a share of the runs are on models that have not been seen at both.
/// Throws if no model ever comes twice.
[[nodiscard]] std::vector<std::size_t> ends_to_run(const Records& records, const Range& range, double most_lost);

/// The models on which some run has landed, but not one of each end.
[[nodiscard]] std::vector<std::string> models_not_compared(const Records& records, const Range& range);

} // namespace regress::bisect
