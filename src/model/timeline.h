#pragma once

#include "model/run.h"

#include <algorithm>

namespace regress {

/// Given to a run when it is stored, and never to another.
using RunNumber = std::int64_t;

/// Runs in order, oldest first. A run's place changes when runs are added or removed; its number does not.
class Timeline {
public:
    Timeline() = default;

    /// Without numbers, the runs count from 1.
    explicit Timeline(std::vector<RunInfo> runs, std::vector<RunNumber> numbers = {});

    [[nodiscard]] const std::vector<RunInfo>& runs() const { return runs_; }
    [[nodiscard]] RunNumber number(std::size_t place) const { return numbers_[place]; }

    /// The place of a run. For one that is gone, that of the run that was stored next after it, or last before it.
    [[nodiscard]] std::size_t at_or_after(RunNumber number) const;
    [[nodiscard]] std::size_t at_or_before(RunNumber number) const;

    /// The place of the first run that had the same commit; its own for a run that names none.
    [[nodiscard]] std::size_t commit_place(std::size_t place) const { return commit_places_[place]; }

    /// Names a run in a way that later runs do not change. Ids are made from it.
    [[nodiscard]] std::string run_mark(std::size_t place) const;

private:
    std::vector<RunInfo> runs_;
    std::vector<RunNumber> numbers_;
    std::vector<std::size_t> commit_places_;
    std::vector<std::pair<RunNumber, std::size_t>> places_; ///< by number
};

} // namespace regress
