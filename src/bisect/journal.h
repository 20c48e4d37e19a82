#pragma once

#include "model/run.h"
#include "support/files.h"

namespace regress::bisect {

/// What is checked out: the commit under test under "", other repositories under their names, and submodules
/// under `/` and their path.
using Revision = Labels;

struct BuildRecord {
    Revision revision;
    std::string failure; ///< empty if it built
    double seconds = 0;
    std::string log;
};

struct RunRecord {
    std::size_t round = 0;
    std::size_t task = 0;
    Revision revision;
    std::string failure; ///< empty if it gave results
    double seconds = 0;
    std::string log;
    std::string node;
    std::vector<std::pair<Key, double>> results;
};

/// Each task's revisions are run in order on one machine.
using Round = std::vector<std::vector<Revision>>;

/// A bisection's memory: JSON lines, each synced to disk before it is used. The first holds the format's version
/// and the config. A last line that a crash cut short is dropped.
class Journal {
public:
    static constexpr int version = 1;

    /// Opens the journal, or starts it. Throws if it was written for another config, or by a newer release.
    Journal(fs::path file, const Labels& config);

    void add(BuildRecord record);
    void add(RunRecord record);
    void begin(Round round);

    [[nodiscard]] const std::vector<BuildRecord>& builds() const { return builds_; }
    [[nodiscard]] const std::vector<RunRecord>& runs() const { return runs_; }
    [[nodiscard]] const std::vector<Round>& rounds() const { return rounds_; }

private:
    void replay(std::string_view line, const Labels& config, bool is_first);

    fs::path file_;
    std::vector<BuildRecord> builds_;
    std::vector<RunRecord> runs_;
    std::vector<Round> rounds_;
};

} // namespace regress::bisect
