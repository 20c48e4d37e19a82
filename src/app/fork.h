#pragma once

#include "app/history_source.h"

namespace regress::app {

/// Main's runs, as they lie around a branch's merge base.
struct Fork {
    std::vector<store::StoredRun> runs;    ///< the last is the base to judge against
    std::size_t unmeasured = 0;            ///< the commits from there to the merge base
    std::optional<std::size_t> since_base; ///< and to the branch's tip
    std::optional<store::StoredRun> later; ///< the first run that has them
};

/// Without `repo`, the working folder's repository serves if it has the runs' commits. Throws if no run can be the
/// base.
[[nodiscard]] Fork fork_of(Branch main, const RunInfo& branch, const std::string& repo);

} // namespace regress::app
