#pragma once

#include "stats/watch/docket.h"

/// The tests that a night goes through, in this order. Each takes what it explains off the docket.
namespace regress::stats {

/// A lasting step in the machine's effect: a commit that moved everything.
void judge_suite(Docket& docket);

/// A known cause makes a step on its night far likelier, so a benchmark needs much less evidence to join it.
void join_latecomers(Docket& docket);

/// The benchmarks that leapt tonight, in either direction, if that is already beyond doubt.
void judge_first_night(Docket& docket);

/// Steps that have lasted, pooled over the benchmarks that took them together.
void judge_groups(Docket& docket);

/// Starts a new level after a step that never fired, as it leaves the window.
void cut_quietly(Docket& docket);

/// Drifts and jumps in noise.
void judge_slow_changes(Docket& docket);

} // namespace regress::stats
