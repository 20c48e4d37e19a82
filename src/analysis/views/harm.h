#pragma once

#include "analysis/nightly/episodes.h"
#include "model/listing.h"

#include <functional>

/// What a signal costs today. The dashboard, the issues and every list are in this order.
namespace regress::analysis {

/// The series that have stopped reporting, and have not come back.
[[nodiscard]] std::set<Key> retired_series(std::span<const Signal> signals);

/// Puts first the episodes of which something is left, largest first, and counts them as the current ones.
void rank_episodes(ListedSignal& signal, const std::function<bool(const Episode&)>& is_moot);

/// Whether an improvement only ends a bad spell: the series is no better than it usually was before.
[[nodiscard]] bool is_return(const Episode& episode, const Results& results);

/// The root of the summed squares of what is left of the current episodes, so that it grows with their size and more
/// slowly with their number. It is weighed by the chance that the signal is real, and halves in each month.
[[nodiscard]] double harm_of(const ListedSignal& signal, const RunInfo& newest, std::size_t newest_run);

} // namespace regress::analysis
