#pragma once

#include "cli.h"
#include "ingest/load.h"
#include "report/document.h"
#include "store/database.h"

/// The flags and steps that several commands share.
namespace regress::cli {

using Need = Command::Need;

/// `--format`, `--settings` and `--threads`.
struct Common {
    std::string format = "text";
    std::string settings_file;
    std::size_t threads = 0;
    std::optional<double> min_effect;
    std::vector<std::string> filters;

    void add_to(const Command& command);
    void add_judging_to(const Command& command); ///< also `--min-effect` and `--filter`

    /// Reads the settings and applies the flags.
    [[nodiscard]] config::Settings settings() const;

    /// Prints the one that `--format` asks for.
    void print(const std::function<report::Document()>& document, const std::function<std::string()>& json) const;
};

/// How to read result files.
struct Reading {
    std::string format, decimal, dates, commit, branch, time, machine, run;

    void add_to(const Command& command);
    [[nodiscard]] ingest::Options options() const;

    /// For results that this very job made: in Actions, what they lack comes from the environment.
    [[nodiscard]] ingest::Options options_for_tonight() const;
    void name_tonight(std::vector<Run>& runs) const;
};

/// Shows the warnings, and gives the runs.
[[nodiscard]] std::vector<Run> accept(ingest::Results results);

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

    /// The history of runs that were read from files, as far as it belongs to this shard.
    [[nodiscard]] History history_of(std::vector<Run> runs) const;
};

/// The runs that a number, an id or the start of a commit names. Throws if there is none.
[[nodiscard]] std::vector<store::StoredRun> find_runs(const store::Database& database, const std::string& name);

/// A date from a flag.
[[nodiscard]] double date_of(const std::string& text, const std::string& flag);

/// From the settings, or in Actions from the environment. May be empty.
[[nodiscard]] std::string commit_url(const config::Settings& settings);

/// What `compare`, `ab` and `validate` do with their findings.
struct Verdicts {
    std::vector<std::string> fail_on;
    std::string html;
    std::string save;
    bool all = false;

    void add_to(const Command& command);
    [[nodiscard]] Exit deliver(const ComparisonReport& findings, const Common& common) const;
};

} // namespace regress::cli
