#pragma once

#include "reading.h"
#include "store/database.h"

namespace regress::cli {

/// A history in result files or in a database.
struct HistorySource {
    std::vector<std::string> paths;
    std::string db;
    std::string repo;
    std::string shard_text;
    Reading reading;

    void add_to(const Command& command);
    [[nodiscard]] analysis::Shard shard() const;

    /// The good runs of the branch asked for, by ancestry if there is a repository.
    [[nodiscard]] std::vector<store::StoredRun> stored_runs(const store::Database& database) const;
    [[nodiscard]] std::vector<Run> runs(bool keep_iterations) const;
    [[nodiscard]] History history() const;

    /// The database's signals, muted ones too, under the ids that its decisions know them by.
    [[nodiscard]] std::vector<Signal> signals(const config::Settings& settings, const store::Database& database) const;

    /// The history of runs that were read from files, as far as it belongs to this shard.
    [[nodiscard]] History history_of(std::vector<Run> runs) const;
};

/// The runs that a number, an id or the start of a commit names. Throws if there is none.
[[nodiscard]] std::vector<store::StoredRun> find_runs(const store::Database& database, const std::string& name);

} // namespace regress::cli
