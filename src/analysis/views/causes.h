#pragma once

#include "config/settings.h"
#include "model/history.h"
#include "model/levels.h"
#include "model/view.h"

#include <span>

namespace regress::analysis {

/// A history's change points, gathered by cause as `nightly` gathers episodes. Newest first.
[[nodiscard]] std::vector<SignalView> causes_of(const History& history, std::span<const SeriesFindings> findings,
                                                const config::Settings& settings);

} // namespace regress::analysis
