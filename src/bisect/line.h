#pragma once

#include "bisect/range.h"

/// A search takes one line of points at a time: commits, prebuilt commits, values or packages. Where a line's change
/// lies in a merge, each merged branch gives a line of its own, from where it left; so the search ends at a commit
/// whose parents all lack the change. A submodule, a pin and the commits between two prebuilt ones give lines too.
namespace regress::bisect {

/// The part of a revision that varies along a line.
struct Axis {
    enum class Part { commit, other, submodule, value, packages };
    Part part = Part::commit;
    std::string name; ///< of another repository, or a submodule's path

    [[nodiscard]] Subject subject() const;

    /// A commit or a value.
    [[nodiscard]] const std::string& label_in(const Revision& revision) const;

    /// `context` with another commit or value.
    [[nodiscard]] Revision with(Revision context, const std::string& label) const;
};

/// Revisions in order, which differ on one axis.
struct Line {
    Axis axis;
    fs::path repository;          ///< of a line of commits
    std::vector<Revision> points; ///< each commit is an ancestor of the next, but see `starts_aside`
    std::vector<std::string> via;
    bool starts_aside = false; ///< the first commit is on another branch than the second

    [[nodiscard]] const std::string& at(std::size_t position) const { return axis.label_in(points[position]); }
    [[nodiscard]] std::size_t last() const { return points.size() - 1; }
    [[nodiscard]] bool is_of_commits() const { return axis.subject() == Subject::commit; }
    [[nodiscard]] bool is_prebuilt() const { return axis.part == Axis::Part::commit && points[0].prebuilt; }
    [[nodiscard]] std::string title() const;
};

/// `context` with each commit or value in turn.
[[nodiscard]] std::vector<Revision> points_at(const std::vector<std::string>& labels, const Axis& axis,
                                              const Revision& context);

/// All that changed between a config's two ends.
struct Causes {
    /// One for each repository that moved, for the packages or for the values. Each starts where the one before ends.
    std::vector<Line> lines;

    /// Where each line starts, and where the last ends.
    std::vector<Revision> joints;

    [[nodiscard]] Sides ends() const { return {joints.front(), joints.back()}; }
};

/// The same changes in the opposite order.
[[nodiscard]] Causes reversed(const Causes& causes);

/// What a search asks of the repositories behind lines of commits.
class Repositories {
public:
    virtual ~Repositories() = default;

    [[nodiscard]] virtual Commit describe(const Line& line, std::size_t position) const = 0;

    /// Every commit that a gap brings in, oldest first.
    [[nodiscard]] virtual std::vector<std::string> commits_in(const Line& line, const Gap& gap) const = 0;

    /// For each point after the first, the files that differ from the one before.
    [[nodiscard]] virtual std::vector<std::vector<std::string>> files_changed(const Line& line) const = 0;

    /// The branches that the commit at `position` merged. Throws if the clone lacks them.
    [[nodiscard]] virtual std::vector<Line> merged_lines(const Line& line, std::size_t position) const = 0;

    /// The commits of each submodule and pin that the commit at `position` moves forward. Its other changes stay in
    /// place, so what differs along such a line is their doing alone.
    [[nodiscard]] virtual std::vector<Line> inner_lines(const Line& line, std::size_t position) const = 0;

    /// The commits at either end of the config's range that a line of prebuilt ones does not reach.
    [[nodiscard]] virtual std::vector<Line> unenclosed(const Line& prebuilt) const = 0;

    /// Lines that cover exactly the config's range: its own prebuilt commits, and with a `build` the rest from source.
    [[nodiscard]] virtual std::vector<Line> pieces_of_range(const Line& prebuilt) const = 0;

    /// The commits in a gap between prebuilt ones, to be built from source, as far as they are within that range.
    [[nodiscard]] virtual Line source_line(const Line& prebuilt, const Gap& gap) const = 0;
};

/// The range refers to `points`.
[[nodiscard]] Range range_over(const std::vector<Revision>& points, std::string title);

/// The range refers to the line.
[[nodiscard]] Range range_of(const Line& line, const Repositories& repositories, const config::Bisection& config);

} // namespace regress::bisect
