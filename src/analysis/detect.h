#pragma once

#include "analysis/history.h"

namespace regress::analysis {

enum class Detail { changes, levels };

/// Every series' change points, with hindsight, in the history's order.
[[nodiscard]] std::vector<SeriesFindings> detect(const History& history, const config::Settings& settings,
                                                 Detail detail);

} // namespace regress::analysis
