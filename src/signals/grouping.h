#pragma once

#include "signals/life_cycle.h"

namespace regress::signals {

/// Gives each of a run's findings to the signal of its cause, or to a new one. A suspicion is withdrawn when its series
/// have `reported` again and no longer show it. A run may be applied again, as after a late run: what it shows then
/// finds the episodes that it made before.
void group(std::vector<Signal>& signals, std::vector<Finding> findings, RunIndex run,
           const std::function<bool(Key)>& reported, const Context& context);

} // namespace regress::signals
