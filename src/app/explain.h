#pragma once

#include "workspace/workbench.h"

namespace regress::app {

/// Profiles two revisions in a work folder, and says which functions account for their difference.
[[nodiscard]] Explanation explain_revisions(workspace::Workbench& bench, const Sides& sides);

/// The same, where a profiler that fails should cost a warning, and not the answer that took hours.
[[nodiscard]] std::optional<Explanation> try_to_explain(workspace::Workbench& bench, const Sides& sides);

/// The repeats and ranks in some files, with a warning for each that is left out. Errors name `place`.
[[nodiscard]] Profiles load_profiles(std::span<const fs::path> files, const std::string& place);

/// Whether two sides are paths, and not revisions. A folder that has the name of a revision, as `.` has, is that.
[[nodiscard]] bool are_profiles(const std::string& base, const std::string& next, const fs::path& repo);

/// Each side is a file or a folder.
[[nodiscard]] Explanation explain_files(const fs::path& base, const fs::path& next);

} // namespace regress::app
