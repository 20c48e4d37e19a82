#pragma once

#include "ingest/reader.h"

/// Paths to runs. In a folder, a broken file costs a warning; a path that gives nothing at all is an error.
namespace regress::ingest {

struct Results {
    std::vector<Run> runs;
    std::vector<std::string> warnings;
    std::vector<fs::path> unread; ///< the files that are broken, or in no known format
};

/// Every run in a file, an archive, standard input (`-`) or a folder tree, each file on its own.
[[nodiscard]] Results load_files(const fs::path& path, const Options& options);

/// A history, oldest first. Each subfolder of a folder is one run, unless its files name different commits; so is
/// a path that is itself named `gh<number>`, or is one of several folders.
[[nodiscard]] Results load_history(std::span<const fs::path> paths, const Options& options);

/// Tonight's run last, after the earlier runs that lie beside it. Only tonight gets the options' commit, branch and
/// time. A path that holds a whole history needs no siblings.
[[nodiscard]] Results load_nights(const fs::path& tonight, const Options& options);

/// Tonight's run, or the history that the path holds, without siblings.
[[nodiscard]] Results load_tonight(const fs::path& tonight, const Options& options);

} // namespace regress::ingest
