#pragma once

#include "config/settings.h"
#include "model/comparison.h"
#include "model/history.h"

namespace regress::analysis {

/// The commits between a stored base and the point where a branch began, which no run has measured.
struct Unmeasured {
    std::size_t commits = 0;
    std::optional<std::size_t> since_base; ///< these and the branch's own; absent without a clone that has the base
    std::vector<Result> later;             ///< of the first run that has them, if there is one yet
};

/// Adds a caveat to each move that those commits may have caused, and a note.
void add_unmeasured(const Unmeasured& unmeasured, ComparisonReport& report, const config::Settings& settings);

} // namespace regress::analysis
