#pragma once

#include "model/history.h"
#include "model/record.h"
#include "model/timeline.h"
#include "store/database.h"

#include <span>

/// Runs. Each is the sum of the results that were added under its identity, and is read under today's names.
namespace regress::store {

struct StoredRun {
    RunNumber number = RunNumber::none; ///< in this database alone
    RunInfo info;
    std::size_t measurements = 0;
    std::optional<std::string> bad; ///< why it is left out of the statistics
    std::int64_t revision = 0;      ///< changes with its results, and is the same in every clone
    Stamp added = 0;
};

/// In the order that the same runs would have in folders.
[[nodiscard]] std::vector<StoredRun> runs(Database& database);

/// The same results on two branches are two runs.
[[nodiscard]] std::string identity_on(const std::string& identity, const std::string& branch);

/// None if there is no such run.
[[nodiscard]] RunNumber number_of(Database& database, const std::string& identity);

/// The identity of a run that is this one on some branch.
[[nodiscard]] std::optional<std::string> on_any_branch(Database& database, const std::string& identity);

enum class Naming { today, as_recorded };
[[nodiscard]] std::vector<Measurement> measurements(Database& database, RunNumber number,
                                                    Naming naming = Naming::today);

/// Condensed, which is far quicker.
[[nodiscard]] std::vector<Result> results(Database& database, RunNumber number);

/// With its series' identity settled.
[[nodiscard]] History history(Database& database, std::span<const StoredRun> runs, const Shard& shard = {});

/// The key of every series, among some that no run has any more.
[[nodiscard]] std::vector<Key> possible_keys(Database& database);

/// The run has its identity, and results. Only a migration gives a stamp.
void add_results(Database& database, const Run& run, Stamp stamp = 0);

/// Pruned results were right, and what was learnt from them stands.
enum class Removal { wrong, pruned };
void remove_run(Database& database, const std::string& identity, Removal removal);

/// Whether a run is marked bad, or had results that were removed as wrong after `since`.
[[nodiscard]] bool is_disowned(Database& database, const std::string& identity, Stamp since);

void mark_run(Database& database, const std::string& identity, const std::optional<std::string>& bad, Stamp stamp = 0);

/// Renames apply to the results whose author did not know of them, and so not to those that are added afterwards.
void rename_benchmark(Database& database, const std::string& from, const std::string& to, Stamp stamp = 0);

[[nodiscard]] bool was_renamed(Database& database, const std::string& from, const std::string& to);

/// Takes back the latest such rename.
void undo_rename(Database& database, const std::string& from, const std::string& to);

/// Changes with every rename, and every undoing of one.
[[nodiscard]] std::string renames_digest(Database& database);

} // namespace regress::store
