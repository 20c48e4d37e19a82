#pragma once

#include "model/view.h"

/// What a signal costs today. The dashboard, the issues and every list are in this order.
namespace regress::analysis {

/// The series that have stopped reporting, and have not come back.
[[nodiscard]] std::set<Key> retired_series(std::span<const Signal> signals);

/// Puts first the episodes of which something is left, in series that still report, largest first, and counts them as
/// the current ones.
void rank_episodes(SignalView& signal, const std::set<Key>& retired);

/// The root of the summed squares of what is left of the current episodes, so that it grows with their size and more
/// slowly with their number. It is weighed by the chance that the signal is real, and halves in each month.
[[nodiscard]] double harm_of(const SignalView& signal, const RunInfo& newest, RunIndex newest_run);

} // namespace regress::analysis
