#pragma once

#include "support/files.h"

#include <map>
#include <optional>

namespace regress::workspace {

/// When things last changed in the places that installers write to and that runs search: the folders of `PATH`, the
/// Python packages beside them, and the like. A build that changes them is shared, however small the change.
using InstallTimes = std::map<fs::path, fs::file_time_type>;
[[nodiscard]] InstallTimes install_times();

/// A path that is new or has changed.
[[nodiscard]] std::optional<fs::path> installed_since(const InstallTimes& before);

} // namespace regress::workspace
