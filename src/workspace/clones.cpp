#include "workspace/clones.h"

#include "git/promised.h"
#include "workspace/pins.h"

#include <algorithm>

namespace regress::workspace {
namespace {

Line through(Line inner, const Line& outer, std::size_t position) {
    inner.via = outer.via;
    inner.via.push_back(outer.at(position));
    return inner;
}

} // namespace

Line line_between(const git::Repository& repository, const Axis& axis, const Revision& context,
                  const std::string& start, const std::string& end) {
    const auto base = repository.merge_base(start, end);
    // With no base, or with the ends swapped, the walk says what is wrong.
    const bool is_aside = base && base != start && base != end;
    auto commits = repository.line(is_aside ? *base : start, end);
    if (is_aside) {
        commits.insert(commits.begin(), start);
    }
    return {.axis = axis,
            .repository = repository.path(),
            .points = points_at(commits, axis, context),
            .starts_aside = is_aside};
}

const git::Repository& Clones::clone_of(const Line& line) const {
    return opened_.try_emplace(line.repository, line.repository).first->second;
}

Commit Clones::describe(const Line& line, std::size_t position) const {
    return clone_of(line).describe(line.at(position));
}

std::vector<std::string> Clones::commits_in(const Line& line, const Gap& gap) const {
    std::vector<std::string> own;
    for (auto position = gap.after + 1; position <= gap.last; ++position) {
        own.push_back(line.at(position));
    }
    const auto& source = clone_of(line);
    const bool has_others = line.is_prebuilt() || std::ranges::any_of(own, [&](const std::string& commit) {
                                return source.parents(commit).size() > 1;
                            });
    auto all = has_others ? source.between(line.at(gap.after), line.at(gap.last)) : std::vector<std::string>{};
    return all.empty() ? own : all;
}

std::vector<std::vector<std::string>> Clones::files_changed(const Line& line) const {
    std::vector<std::string> commits;
    for (std::size_t position = 0; position <= line.last(); ++position) {
        commits.push_back(line.at(position));
    }
    git::fetch_promised(clone_of(line), commits, git::Content::trees);
    std::vector<std::vector<std::string>> files(line.last());
    for (std::size_t i = 0; i < files.size(); ++i) {
        std::ranges::transform(clone_of(line).changes(commits[i], commits[i + 1]), std::back_inserter(files[i]),
                               &git::FileChange::path);
    }
    return files;
}

std::vector<Line> Clones::merged_lines(const Line& line, std::size_t position) const {
    const auto& repository = clone_of(line);
    const auto& before = line.at(position - 1);
    std::vector<Line> lines;
    for (const auto& parent : repository.parents(line.at(position))) {
        const auto fork = parent == before ? parent : repository.merge_base(before, parent);
        if (fork == parent) {
            continue;
        }
        auto commits = repository.line(fork ? *fork : repository.root_of(parent), parent);
        // A history with a root of its own is compared with the commit that it was merged into.
        if (!fork) {
            commits.insert(commits.begin(), before);
        }
        lines.push_back(through({line.axis, line.repository, points_at(commits, line.axis, line.points[position])},
                                line, position));
    }
    return lines;
}

std::vector<Line> Clones::inner_lines(const Line& line, std::size_t position) const {
    const auto& repository = clone_of(line);
    const auto& commit = line.at(position);
    const auto parents = repository.parents(commit);
    if (parents.empty() || parents[0] != line.at(position - 1) || line.axis.part == Axis::Part::other) {
        return {};
    }
    std::vector<Line> lines;
    const auto add = [&](const git::Repository& inner, const Axis& axis, const std::string& from,
                         const std::string& to) {
        lines.push_back(through(line_between(inner, axis, line.points[position], from, to), line, position));
    };
    for (const auto& [path, old_commit, new_commit] : repository.changes(commit)) {
        const auto submodule = old_commit.empty() ? std::nullopt : repository.submodule(commit, path);
        if (submodule && submodule->merge_base(old_commit, new_commit) == old_commit) {
            add(*submodule, {Axis::Part::submodule, (fs::path(line.axis.name) / path).string()}, old_commit,
                new_commit);
        }
    }
    const auto& pins = config_.recipe.pins;
    for (const auto& [name, pin] : line.axis.part == Axis::Part::commit ? pins : decltype(config_.recipe.pins){}) {
        const auto before = pinned_at(repository, parents[0], pin);
        const auto after = pinned_at(repository, commit, pin);
        const git::Repository pinned(pin.path);
        if (before && after &&
            pinned.merge_base(before->commit, after->commit).value_or(after->commit) != after->commit) {
            add(pinned, {Axis::Part::other, name}, before->commit, after->commit);
        }
    }
    return lines;
}

bool Clones::precedes(const Line& line, const std::string& one, const std::string& other) const {
    return one != other && clone_of(line).merge_base(one, other) == one;
}

Line Clones::from_source(const Line& prebuilt, const std::string& start, const std::string& end) const {
    auto context = prebuilt.points[0];
    context.prebuilt.reset();
    return line_between(clone_of(prebuilt), {}, context, start, end);
}

std::vector<Line> Clones::unenclosed(const Line& prebuilt) const {
    std::vector<Line> lines;
    for (const auto& [start, end] :
         {std::pair(config_.start, prebuilt.at(0)), {prebuilt.points.back().commit, config_.end}}) {
        if (precedes(prebuilt, start, end)) {
            lines.push_back(from_source(prebuilt, start, end));
        }
    }
    return lines;
}

std::vector<Line> Clones::pieces_of_range(const Line& prebuilt) const {
    auto inner = prebuilt;
    std::erase_if(inner.points, [&](const Revision& point) {
        return precedes(prebuilt, point.commit, config_.start) || precedes(prebuilt, config_.end, point.commit);
    });
    auto lines = config_.recipe.can_build() && !inner.points.empty() ? unenclosed(inner) : std::vector<Line>{};
    if (inner.points.size() > 1) {
        lines.push_back(std::move(inner));
    }
    return lines;
}

Line Clones::source_line(const Line& prebuilt, const Gap& gap) const {
    const auto& first = prebuilt.at(gap.after);
    const auto& last = prebuilt.at(gap.last);
    return from_source(prebuilt, precedes(prebuilt, first, config_.start) ? config_.start : first,
                       precedes(prebuilt, config_.end, last) ? config_.end : last);
}

} // namespace regress::workspace
