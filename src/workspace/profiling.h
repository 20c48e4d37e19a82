#pragma once

#include "workspace/workbench.h"

namespace regress::workspace {

/// The command that writes a profile of the recipe's `run` to `$REGRESS_PROFILE`: the recipe's own, `perf`, or by
/// default Callgrind. Throws, naming the package, if the profiler is missing.
[[nodiscard]] std::string profile_script(const config::Recipe& recipe);

/// Builds a revision, profiles one run of it, and gives the profile's file or folder.
[[nodiscard]] fs::path profile(Workbench& bench, const Revision& revision);

} // namespace regress::workspace
