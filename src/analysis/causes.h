#pragma once

#include "model/history.h"
#include "model/listing.h"

#include <span>

namespace regress::analysis {

/// A history's change points, gathered by cause as `nightly` gathers episodes. Newest first.
[[nodiscard]] std::vector<ListedSignal> causes_of(const History& history, std::span<const SeriesFindings> findings);

} // namespace regress::analysis
