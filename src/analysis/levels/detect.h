#pragma once

#include "analysis/history/history.h"
#include "model/levels.h"

#include <functional>

namespace regress::analysis {

/// Told how many series are done, from any thread.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

enum class Detail { changes, chart };

/// Every series' changes and noise, in the history's order.
[[nodiscard]] std::vector<SeriesFindings> detect(const History& history, const config::Settings& settings,
                                                 Detail detail, const Progress& progress = {});

} // namespace regress::analysis
