#pragma once

#include "bisect/measurer.h"

/// A commit's runs must not depend on which build came last. With kept builds they do if the build installs outside
/// its checkout, as `pip install -e .` does: every commit then runs the same code, and no change shows.
namespace regress::bisect {

/// Runs the start before and after the end is built. If it has then become like the end, builds each again in turn
/// to tell that from a spell of the machine. This finds any kind of sharing, but only across a plain change.
/// Runs that are on record are not repeated.
[[nodiscard]] bool runs_follow_last_build(Measurer& measurer, const Sides& ends);

} // namespace regress::bisect
