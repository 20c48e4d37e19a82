#pragma once

#include "workspace/workbench.h"

namespace regress::app {

/// Profiles two revisions in a work folder, and says which functions account for their difference.
[[nodiscard]] Explanation explain_revisions(workspace::Workbench& bench, const bisect::Sides& sides);

/// The same, where a profiler that fails should cost a warning, and not the answer that took hours.
[[nodiscard]] std::optional<Explanation> try_to_explain(workspace::Workbench& bench, const bisect::Sides& sides);

[[nodiscard]] Explanation explain_files(const fs::path& base, const fs::path& next);

} // namespace regress::app
