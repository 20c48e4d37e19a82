#pragma once

#include "workspace/work_folder.h"

namespace regress::app {

/// Profiles two revisions in a work folder, and says which functions account for their difference.
[[nodiscard]] Explanation explain_revisions(workspace::WorkFolder& folder, const bisect::Revision& base,
                                            const bisect::Revision& next);

[[nodiscard]] Explanation explain_files(const fs::path& base, const fs::path& next);

} // namespace regress::app
