#pragma once

#include "model/signal.h"

namespace regress::signals {

/// Whether two episodes of one series overlap, and neither is a drift.
[[nodiscard]] bool is_same_step(const Episode& known, const Episode& episode);

/// Whether an episode is a known one, seen again, or the next piece of the same drift.
[[nodiscard]] bool is_same_episode(const Episode& known, const Episode& episode);

/// Whether a finding has a signal's cause. They must go the same way, and their commits must overlap. The overlap must
/// also be more than chance: the signal has the same benchmark on another machine, or the whole suite, or a benchmark
/// whose range is much the same.
[[nodiscard]] bool is_same_cause(const Signal& signal, const Finding& finding, const Timeline& timeline);

/// Whether two signals' ranges have a commit in common.
[[nodiscard]] bool ranges_overlap(const Signal& one, const Signal& other, const Timeline& timeline);

/// Whether a later move only takes back some or all of an earlier one, and goes no further.
[[nodiscard]] bool only_undoes(const Episode& later, const Episode& earlier);

/// Narrows a signal's range to the commits that an episode has too.
void narrow(Signal& signal, const Episode& episode, const Timeline& timeline);

} // namespace regress::signals
