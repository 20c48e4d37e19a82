#pragma once

#include "analysis/history/history.h"
#include "model/backtest.h"

namespace regress::analysis {

/// What `nightly` would have told on each run of a history, and what became of it.
[[nodiscard]] Backtest backtest(const History& history, const config::Settings& settings);

} // namespace regress::analysis
