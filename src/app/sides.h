#pragma once

#include "ingest/load.h"

#include <set>

namespace regress::app {

/// One side of a comparison: all that a file or a folder holds, as one run.
struct Side {
    Run run;
    std::set<fs::path> read;   ///< the files that gave results, from the side's folder on
    std::set<fs::path> unread; ///< those that are broken, or in no known format
};

/// Shows the warnings too.
[[nodiscard]] Side side_of(const fs::path& path, ingest::Results results, const ingest::Options& reading);

/// A run that dies leaves a file that is empty, cut off, or holds only an error. Each unread file that is named like
/// one with results, and that was not unread before, becomes a failure, so that no gate passes over it.
void fail_unread_files(Side& next, std::span<const Side> bases);

/// Gives the new side's results the keys of the base's that they stand for, though their arguments or a table's labels
/// differ. For each that differs in more than its place, gives a note that says how.
[[nodiscard]] std::map<Key, std::string> match_series(std::span<Run, 2> sides);

} // namespace regress::app
