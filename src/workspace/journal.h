#pragma once

#include "support/files.h"
#include "workspace/terms.h"

namespace regress::workspace {

/// A bisection's memory: JSON lines, each synced to disk before it is used. The first holds the format's version
/// and the config. A last line that a crash cut short is dropped. Each version added only optional keys
/// to rounds and slots to revisions, so an older journal is simply carried on.
class Journal {
public:
    static constexpr int version = 3;

    /// Opens the journal, or starts it. Throws if it was written for another config, or by a newer release.
    Journal(fs::path file, const Labels& config);

    void add(BuildRecord record);
    void add(RunRecord record);
    void begin(Round round);

    [[nodiscard]] const Records& records() const { return records_; }

private:
    void replay(std::string_view line, const Labels& config, bool is_first);

    fs::path file_;
    Records records_;
};

} // namespace regress::workspace
