#pragma once

#include "ingest/reader.h"
#include "workspace/terms.h"

namespace regress::workspace {

struct WorkOptions {
    fs::path folder;
    bool restart = false;
    ingest::Options reading;
    std::size_t jobs = 1;
    bool only_profiles = false; ///< nothing is run but the profiler
};

/// A work folder that this process has locked, and the places in it.
class WorkFolder {
public:
    /// Clears it if the options say so, or if its measurements are in a history.
    explicit WorkFolder(const WorkOptions& options);

    [[nodiscard]] const fs::path& path() const { return path_; }
    [[nodiscard]] fs::path journal() const { return path_ / "journal.jsonl"; }
    [[nodiscard]] fs::path checkouts() const { return path_ / "checkouts"; }
    [[nodiscard]] fs::path log(const Revision& revision, const std::string& name) const;

    /// As the journal has it.
    [[nodiscard]] std::string relative(const fs::path& log) const { return log.lexically_relative(path_).string(); }

    /// Why kept builds were given up here; empty if they were not.
    [[nodiscard]] std::string why_builds_are_shared() const;

    /// Sets aside what kept builds measured, which was the wrong code.
    void discard_measurements() const;
    void give_up_kept_builds(const std::string& cause) const;

private:
    fs::path path_;
    FileDescriptor lock_;
};

/// Short, safe in a path, and different for different revisions.
[[nodiscard]] std::string name_of(const Revision& revision);

} // namespace regress::workspace
