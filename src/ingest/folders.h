#pragma once

#include "ingest/read_bytes.h"

namespace regress::ingest {

[[nodiscard]] bool is_folder(const fs::path& path);

/// The last part of a path, also of `.` or `results/`.
[[nodiscard]] std::string name_of(const fs::path& path);

/// What in a folder may hold results, in natural order, or in ring order if they are TorchServe's numbered nights.
[[nodiscard]] std::vector<fs::path> entries_of(const fs::path& folder);

/// The same, but only the `gh<number>` ones if there are any.
[[nodiscard]] std::vector<fs::path> nights_in(const fs::path& folder);

/// A file itself, or the files of a folder tree.
[[nodiscard]] std::vector<fs::path> files_under(const fs::path& path, Origin origin);

/// Whether a folder is one night's report, whose subfolders are its parts and not other nights.
[[nodiscard]] bool is_report(const fs::path& folder);

} // namespace regress::ingest
