#pragma once

#include "git/repository.h"
#include "workspace/terms.h"

namespace regress::workspace {

/// The user's own clones, as a search asks about them.
class Clones : public bisect::Repositories {
public:
    explicit Clones(const config::Bisection& config) : config_(config) {}

    [[nodiscard]] Commit describe(const Line& line, std::size_t position) const override;
    [[nodiscard]] std::vector<std::string> commits_in(const Line& line, const Gap& gap) const override;
    [[nodiscard]] std::vector<std::vector<std::string>> files_changed(const Line& line) const override;
    [[nodiscard]] std::vector<Line> merged_lines(const Line& line, std::size_t position) const override;
    [[nodiscard]] std::vector<Line> inner_lines(const Line& line, std::size_t position) const override;
    [[nodiscard]] std::vector<Line> unenclosed(const Line& prebuilt) const override;
    [[nodiscard]] std::vector<Line> pieces_of_range(const Line& prebuilt) const override;
    [[nodiscard]] Line source_line(const Line& prebuilt, const Gap& gap) const override;

private:
    [[nodiscard]] const git::Repository& clone_of(const Line& line) const;
    [[nodiscard]] bool precedes(const Line& line, const std::string& one, const std::string& other) const;
    [[nodiscard]] Line from_source(const Line& prebuilt, const std::string& start, const std::string& end) const;

    const config::Bisection& config_;
    mutable std::map<fs::path, git::Repository> opened_;
};

/// From `start` to `end` on an axis of `context`, by way of their merge base if `start` is no ancestor of `end`.
[[nodiscard]] Line line_between(const git::Repository& repository, const Axis& axis, const Revision& context,
                                const std::string& start, const std::string& end);

} // namespace regress::workspace
