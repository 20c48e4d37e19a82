#pragma once

#include "model/indexes.h"
#include "model/run.h"

#include <algorithm>

namespace regress {

/// A number that stands for a name; 0 for an empty one.
[[nodiscard]] std::uint32_t number_for(const std::string& name);

/// Runs in order, oldest first.
class Timeline {
public:
    Timeline() = default;

    /// Without numbers, the runs count from 1.
    explicit Timeline(std::vector<RunInfo> runs, std::vector<RunNumber> numbers = {});

    [[nodiscard]] const std::vector<RunInfo>& runs() const { return runs_; }
    [[nodiscard]] RunNumber number(RunIndex run) const { return numbers_[run]; }

    /// Where a run is. For one that is gone, where the run is that was stored next after it.
    [[nodiscard]] RunIndex at_or_after(RunNumber number) const;

    /// The first run that had the same commit; itself for a run that names none.
    [[nodiscard]] RunIndex first_of_commit(RunIndex run) const { return firsts_of_commit_[run]; }

    /// Stands for the host that a run names, in every clone and release alike; 0 for none.
    [[nodiscard]] std::uint32_t host(RunIndex run) const { return hosts_[run]; }

    /// Names a run in a way that later runs do not change. Ids are made from it.
    [[nodiscard]] std::string run_mark(RunIndex run) const;

private:
    std::vector<RunInfo> runs_;
    std::vector<RunNumber> numbers_;
    std::vector<RunIndex> firsts_of_commit_;
    std::vector<std::uint32_t> hosts_;
    std::vector<std::pair<RunNumber, RunIndex>> by_number_;
};

} // namespace regress
