#pragma once

#include "support/files.h"
#include "workspace/terms.h"

namespace regress::workspace {

/// A revision as a journal has it. The commit under test is in the slot "", other repositories are under their names,
/// submodules under `/` and their path, and the other parts under `@` and their name.
[[nodiscard]] Labels slots_of(const Revision& revision);

/// A bisection's memory: JSON lines, each synced to disk before it is used. The first holds the format's version
/// and the config. A last line that a crash cut short is dropped. Each version added only optional keys
/// to rounds and slots to revisions, so an older journal is simply carried on.
class Journal {
public:
    static constexpr int version = 4;

    /// Opens the journal, or starts it. Throws if it has results of another config, or was written by a newer release.
    Journal(fs::path file, const Labels& config);

    void add(BuildRecord record);
    void add(RunRecord record);
    void begin(Round round);

    [[nodiscard]] const Records& records() const { return records_; }

private:
    fs::path file_;
    Records records_;
};

} // namespace regress::workspace
