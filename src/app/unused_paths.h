#pragma once

#include "config/recipe.h"

namespace regress::app {

/// Patterns for a project's documents and GitHub's own files, less those that its commands name. `checkout` has been
/// built and run, or is empty; a pattern of which that read any file is left out too.
[[nodiscard]] std::vector<std::string> unused_paths_of(const fs::path& root, const config::Recipe& recipe,
                                                       const fs::path& checkout);

} // namespace regress::app
