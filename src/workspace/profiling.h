#pragma once

#include "config/recipe.h"

namespace regress::workspace {

/// The command that writes a profile of the recipe's `run` to `$REGRESS_PROFILE`: the recipe's own, `perf`, or by
/// default Callgrind. Throws, naming the package, if the profiler is missing.
[[nodiscard]] std::string profile_script(const config::Recipe& recipe);

} // namespace regress::workspace
