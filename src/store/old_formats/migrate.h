#pragma once

#include "store/portable.h"
#include "store/runs.h"

/// Turns databases of formats 1 and 2, and refs of format 1, into records. Their stamps come from the old data, so
/// clones that migrate apart make the same records, and none of them outweighs a later change.
namespace regress::store {

/// How the first release found a decided signal again.
struct Trace {
    std::string signal;
    std::string kind;
    std::string onset; ///< the `run_mark` of its onset
    std::string benchmark;
};

/// What is left to do for a history that began with the first release, which stored no signals.
struct FirstRelease {
    Stamp last_run = 0; ///< when the last run that it stored was added; 0 if there is none
    std::vector<Trace> traces;
};

/// From the tables that `Database` has set aside for its migration.
[[nodiscard]] FirstRelease migrate_tables(Database& database);

/// Format 3 had the log already, but no skew in its points. This condenses each run again.
void migrate_points(Database& database);

/// A folder of the old ref.
struct OldItem {
    std::string path;
    FileReader file;
    Stamp deleted = 0; ///< when it was; 0 for one that is still there
};

/// The ref has its runs under the names of their own day, so they are handed to `add`, oldest first.
[[nodiscard]] FirstRelease migrate_items(Database& database, std::span<const OldItem> items,
                                         const std::function<void(Run, Stamp)>& add);

} // namespace regress::store
