#pragma once

#include "analysis/levels/samples.h"

namespace regress::analysis {

/// What an episode is held against on one run.
struct Observation {
    const Results& results;
    RunIndex run;
    Origins origins;
    config::Policy policy;
    double excused = 1; ///< the factor by which the environment has moved the series since the episode
};

/// Sets today's figure, and ends an episode once the newest results keep no part of the change that matters.
void follow(Episode& episode, const Observation& observation);

/// Whether the newest result is so near today's figure, and so far from the old level, that neither could change.
[[nodiscard]] bool is_steady(const Episode& episode, double newest);

} // namespace regress::analysis
