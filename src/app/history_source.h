#pragma once

#include "config/settings.h"
#include "git/repository.h"
#include "ingest/load.h"
#include "store/runs.h"

namespace regress::app {

/// The good runs of one branch, in order.
struct Branch {
    std::string name;
    std::vector<store::StoredRun> runs;
};

[[nodiscard]] Timeline timeline_of(const Branch& branch);

/// The settings serve only to find the signals of a database of the first format.
[[nodiscard]] store::Database open_history(const fs::path& file, store::Access access,
                                           const config::Settings& settings);

/// A history in result files or in a database.
struct HistorySource {
    std::vector<fs::path> paths;
    std::string db;
    std::string repo; ///< orders the runs by ancestry
    Shard shard;
    ingest::Options reading; ///< its branch is also the one to look at

    [[nodiscard]] bool is_database() const { return !db.empty() && paths.empty(); }

    /// Without a branch to look at, it is the one with the most runs. Runs that name none are every branch's past.
    [[nodiscard]] Branch branch(store::Database& database) const;

    [[nodiscard]] std::vector<Run> runs(bool keep_iterations) const;
    [[nodiscard]] History history() const;

    /// The history of runs that were read from files, as far as it belongs to this shard.
    [[nodiscard]] History history_of(std::vector<Run> runs) const;
};

/// The repository at `path`; without one, that of the working folder if there is any.
[[nodiscard]] std::optional<git::Repository> repository_here(const std::string& path);

/// A table may hold the runs of several branches. As in a database, only one branch's are kept: `wanted`, or else the
/// one with the most runs. Runs that name none are every branch's.
void keep_one_branch(ingest::Results& results, const std::string& wanted);

/// Shows the warnings, and gives the runs.
[[nodiscard]] std::vector<Run> accept(ingest::Results results);

/// The same, and gives the newest run the facts that it lacks, and its packages. An earlier run gets those of a file of
/// that name in its own folder.
[[nodiscard]] std::vector<Run> accept(ingest::Results results, const ingest::Options& reading);

/// Gives the last of some runs an id, if there is one for it: `name`, or in Actions the workflow run's.
void name_tonight(std::vector<Run>& runs, const std::string& name);

} // namespace regress::app
