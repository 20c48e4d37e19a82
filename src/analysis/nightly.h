#pragma once

#include "analysis/history.h"
#include "analysis/triage.h"

namespace regress::analysis {

/// The signals that stand after the history's last run: new ones first, then worst first.
[[nodiscard]] std::vector<Signal> find_signals(const History& history, const config::Settings& settings,
                                               const Triage& triage);

} // namespace regress::analysis
