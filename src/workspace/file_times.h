#pragma once

#include "support/files.h"

namespace regress::workspace {

/// Calls `change`, and sees to it that no cache takes a file that it wrote under `folder` for an earlier one. Each is
/// newer than all that was built before, as `make` needs, and from a later whole second than any earlier change, as
/// Python's byte code needs.
void change_files(const fs::path& folder, const std::function<void()>& change);

} // namespace regress::workspace
