#pragma once

#include "ingest/load.h"
#include "model/comparison.h"
#include "model/settle.h"

#include <set>

namespace regress::app {

/// One side of a comparison: all that a file or a folder holds, as one run.
struct Side {
    Run run;
    std::set<fs::path> read;   ///< the files that gave results, from the side's folder on
    std::set<fs::path> unread; ///< those that are broken, or in no known format
    bool mixes_commits = false;
};

/// Shows the warnings too.
[[nodiscard]] Side side_of(const fs::path& path, ingest::Results results, const ingest::Options& reading);

/// A run that dies leaves a file that is empty, cut off, or holds only an error. Each unread file that is named like
/// one with results, and that was not unread before, becomes a failure, so that no gate passes over it.
void fail_unread_files(Side& next, std::span<const Side> bases);

/// How results differ from those that they are compared with.
using Mismatches = std::map<Key, Caveat>;

/// Gives a side's results the keys of the known series that they continue. Tells of each that differs in more than its
/// spelling.
Mismatches match_series(std::span<const Lifetime> known, Run& side);

} // namespace regress::app
