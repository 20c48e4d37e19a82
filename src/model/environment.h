#pragma once

#include "model/difference.h"
#include "model/run.h"

namespace regress {

/// What changed in the environment between two runs, less the list of packages and the conditions.
[[nodiscard]] std::vector<Difference> environment_changes(const RunInfo& before, const RunInfo& after);

/// The other repositories that moved between two runs.
[[nodiscard]] std::vector<Difference> repository_changes(const RunInfo& before, const RunInfo& after);

[[nodiscard]] bool is_hardware_or_toolchain(const std::string& fact);

/// The model of CPU that a run recorded, if any.
[[nodiscard]] std::string cpu_of(const RunInfo& run);

} // namespace regress
