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

/// Takes back the verdicts that those commits may have caused, and says so in a note.
void allow_for(const Unmeasured& unmeasured, ComparisonReport& report, const config::Settings& settings);

} // namespace regress::analysis
