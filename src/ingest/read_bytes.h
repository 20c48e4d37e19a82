#pragma once

#include "ingest/reader.h"

namespace regress::ingest {

/// The runs in some files, and what there is to say about the rest.
struct Loaded {
    std::vector<Run> runs;
    std::vector<std::string> warnings;
    std::vector<Error> failures;      ///< files that are broken
    std::vector<fs::path> broken;     ///< their paths
    std::vector<std::string> foreign; ///< files in no known format

    void append(Loaded other);
};

/// How a file came to be read. One that was only found in a folder may well be no result file.
enum class Origin { named, found };

[[nodiscard]] std::optional<std::string> neighbour_on_disk(const fs::path& path);

/// Reads one file's content, which may be compressed or an archive. Never throws for what the content is.
[[nodiscard]] Loaded read_bytes(const fs::path& path, std::string bytes, const Options& options, Origin origin,
                                const Neighbours& neighbours = neighbour_on_disk);

/// Whether a folder's entry is worth opening: not hidden, unfinished, or plainly something else. A Markdown file is,
/// only if its folder has nothing else that is.
[[nodiscard]] bool may_hold_results(const fs::path& entry);

[[nodiscard]] std::vector<std::string> format_names();

} // namespace regress::ingest
