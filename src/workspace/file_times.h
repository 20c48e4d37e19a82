#pragma once

#include "support/files.h"

namespace regress::workspace {

/// Calls `change`, and sees to it that no cache takes a file that it wrote under `folder` for an earlier one. Each is
/// newer than all that was built before, as `make` needs, and from a later whole second than any earlier change, as
/// Python's byte code needs.
void change_files(const fs::path& folder, const std::function<void()>& change);

/// Writes a file, and returns once the file system's clock has moved on from it.
void write_time_mark(const fs::path& file, std::string_view content);

/// The files under a folder, less git's, that were made or written after a time. Their own dates do not count, since a
/// copy keeps them.
[[nodiscard]] std::vector<fs::path> files_changed_since(const fs::path& folder, fs::file_time_type time);

} // namespace regress::workspace
