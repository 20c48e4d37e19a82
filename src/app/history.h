#pragma once

#include "app/history_source.h"

/// Keeping the runs of a history database.
namespace regress::app {

using store::StoredRun;

/// How many runs one name may stand for. Unless it is `any`, a name that can be read in two ways is refused.
enum class Breadth { one, one_commit_or_id, any };

/// The runs that numbers, ids, tags or the starts of commits name, each once. `number:4`, `id:4`, `tag:4` and
/// `commit:4abc` say which is meant. A tag is a run's version, or is in `repo` or the working folder's repository.
/// Throws if a name fits none.
[[nodiscard]] std::vector<StoredRun> find_runs(store::Database& database, const std::vector<std::string>& names,
                                               Breadth breadth, const std::string& repo);

/// In a transaction of its own, so that no writer waits for a slow reader.
[[nodiscard]] Run load_run(store::Database& database, const StoredRun& run);

struct AddedRuns {
    std::size_t added = 0;
    std::size_t known = 0;
};
[[nodiscard]] AddedRuns add_runs(const HistorySource& source, const std::string& run_name,
                                 const config::Settings& settings);

/// All of them; with a repository, those that are judged.
[[nodiscard]] std::vector<StoredRun> list_runs(const HistorySource& source);
[[nodiscard]] std::vector<Run> load_runs(const HistorySource& source, const std::vector<std::string>& names);

/// A change to a history, or a look at what it would do.
struct Edit {
    std::string db;
    config::Settings settings;
    bool is_dry_run = false;
    std::string repo; ///< in which to look for tags
};

struct Pruning {
    std::size_t keep = 0; ///< of each branch's good runs
    std::optional<double> before;
    std::string branch; ///< the only one to prune
};

/// These give the runs that they changed.
std::vector<StoredRun> remove_runs(const Edit& edit, const std::vector<std::string>& names, Breadth breadth);
std::vector<StoredRun> prune_runs(const Edit& edit, const Pruning& pruning);

/// Leaves runs out of the statistics, or without a reason takes them back. Runs of several branches are refused.
std::vector<StoredRun> mark_runs(const Edit& edit, const std::string& name, const std::string& branch,
                                 const std::optional<std::string>& reason);

/// Gives the number of series renamed. Throws if `to` is another benchmark, which was measured beside this one.
std::size_t rename_benchmark(const Edit& edit, const std::string& from, const std::string& to);
void undo_rename(const Edit& edit, const std::string& from, const std::string& to);

} // namespace regress::app
