#pragma once

#include "git/repository.h"
#include "workspace/terms.h"

/// A search takes one line of points at a time: commits, prebuilt commits, values or packages. Where a line's change
/// lies in a merge, each merged branch gives a line of its own, from where it left; so the search ends at a commit
/// whose parents all lack the change. A submodule, a pin and the commits between two prebuilt ones give lines too.
namespace regress::workspace {

/// Revisions in order, which differ in one slot.
struct Line {
    Subject subject = Subject::commit;
    std::optional<git::Repository> repository; ///< of a line of commits
    std::string slot;
    std::vector<Revision> points; ///< each commit is an ancestor of the next, but see `starts_aside`
    std::vector<std::string> via;
    bool starts_aside = false; ///< the first commit is on another branch than the second

    [[nodiscard]] const std::string& at(std::size_t position) const { return points[position].at(slot); }
    [[nodiscard]] bool is_prebuilt() const { return slot.empty() && points[0].contains(prebuilt_slot); }

    /// The repository's name in a result: empty for the one under test.
    [[nodiscard]] std::string name() const { return repository ? slot.substr(slot.starts_with('/') ? 1 : 0) : ""; }

    /// The range refers to this line.
    [[nodiscard]] Range range() const;

    /// Every commit that a gap brings in, oldest first.
    [[nodiscard]] std::vector<std::string> commits_in(const Gap& gap) const;
};

/// `context` with each label in turn in one slot.
[[nodiscard]] std::vector<Revision> points_at(const std::vector<std::string>& labels, const std::string& slot,
                                              const Revision& context);

/// The range refers to `points`.
[[nodiscard]] Range range_over(const std::vector<Revision>& points, std::string title);

/// From `start` to `end` in a slot of `context`, by way of their merge base if `start` is no ancestor of `end`.
[[nodiscard]] Line line_between(const git::Repository& repository, const std::string& slot, const Revision& context,
                                const std::string& start, const std::string& end);

/// The branches that the commit at `position` merged. Throws if the clone lacks them.
[[nodiscard]] std::vector<Line> merged_lines(const Line& line, std::size_t position);

/// The submodule's commits, if the commit at `position` only moves one forward; or the commits of each pin that it
/// moves.
[[nodiscard]] std::vector<Line> inner_lines(const Line& line, std::size_t position, const config::Recipe& recipe);

} // namespace regress::workspace
