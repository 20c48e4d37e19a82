#pragma once

#include "analysis/history/history.h"

namespace regress::analysis {

/// What a branch's results are judged against.
struct Baseline {
    Run run;         ///< each benchmark's trials are the runs of its current level
    History history; ///< for the noise
    std::string note;
};

/// `history` ends with the base, and `next` is the branch's run. Only runs on the kind of machine that `next` had are
/// used. Where a benchmark's last result stands apart from its level, as just after a change, that result is used
/// alone.
[[nodiscard]] Baseline baseline_for(History history, const Run& next, const config::Settings& settings);

} // namespace regress::analysis
