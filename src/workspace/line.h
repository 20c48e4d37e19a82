#pragma once

#include "git/repository.h"
#include "workspace/terms.h"

/// A history is searched one line at a time. Where a line's change lies in a merge, each merged branch gives a line
/// of its own, from where it left; so the search ends at a commit whose parents all lack the change.
namespace regress::workspace {

/// Commits of one repository or submodule, with everything else held as in `context`.
struct Line {
    git::Repository repository;
    std::string slot; ///< its key in a revision
    Revision context;
    std::vector<std::string> commits; ///< each is a parent of the next, but see `starts_aside`
    std::vector<std::string> via;
    bool starts_aside = false; ///< the first commit is no ancestor of the second

    /// The repository's name in a result: empty for the one under test.
    [[nodiscard]] std::string name() const { return slot.substr(slot.starts_with('/') ? 1 : 0); }

    /// The range refers to this line.
    [[nodiscard]] Range range() const;

    /// Every commit that a gap brings in, oldest first.
    [[nodiscard]] std::vector<std::string> commits_in(const Gap& gap) const;
};

/// From `start` to `end`, by way of their merge base if `start` is no ancestor of `end`.
[[nodiscard]] Line line_between(const git::Repository& repository, const std::string& start, const std::string& end);

/// The branches that the commit at `position` merged. Throws if the clone lacks them.
[[nodiscard]] std::vector<Line> merged_lines(const Line& line, std::size_t position);

/// The submodule's commits, if the commit at `position` only moves one forward.
[[nodiscard]] std::optional<Line> submodule_line(const Line& line, std::size_t position);

} // namespace regress::workspace
