#pragma once

#include "analysis/history/history.h"
#include "model/listing.h"

namespace regress::analysis {

/// Told how many series are done, from any thread.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

enum class Detail { changes, chart };

/// Every series' change points, with hindsight, in the history's order.
[[nodiscard]] std::vector<SeriesFindings> detect(const History& history, const config::Settings& settings,
                                                 Detail detail, std::span<const ListedSignal> signals = {},
                                                 const Progress& progress = {});

} // namespace regress::analysis
