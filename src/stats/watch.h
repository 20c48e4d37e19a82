#pragma once

#include "stats/shift.h"
#include "stats/suite.h"

namespace regress::stats {

/// Replays a suite's nights in order, deciding each night with only the nights up to it, and returns every shift
/// that fired and those suspected on the last night. Since no decision looks ahead, tomorrow's replay repeats
/// today's decisions exactly: a shift fires on one night only, and no state needs to be stored.
[[nodiscard]] std::vector<Shift> watch(const Suite& suite);

} // namespace regress::stats
