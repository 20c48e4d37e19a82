#include "workspace/line.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace regress::workspace {

Range Line::range() const {
    auto places = std::make_shared<std::unordered_map<std::string_view, std::size_t>>();
    for (std::size_t i = 0; i < commits.size(); ++i) {
        places->emplace(commits[i], i);
    }
    const auto at = [this](std::size_t position) {
        auto revision = context;
        revision[slot] = commits[position];
        return revision;
    };
    const auto position_of = [this, places, at](const Revision& revision) {
        const auto found = revision.contains(slot) ? places->find(revision.at(slot)) : places->end();
        return found != places->end() && at(found->second) == revision ? std::optional(found->second) : std::nullopt;
    };
    return {fmt::format("{}{}..{}", slot.empty() ? "" : name() + " ", commits.front().substr(0, 8),
                        commits.back().substr(0, 8)),
            commits.size() - 1, at, position_of};
}

std::vector<std::string> Line::commits_in(const Gap& gap) const {
    const auto own = std::span(commits).subspan(gap.after + 1, gap.size());
    const bool has_merge =
        std::ranges::any_of(own, [&](const std::string& commit) { return repository.parents(commit).size() > 1; });
    auto all = has_merge ? repository.between(commits[gap.after], commits[gap.last]) : std::vector<std::string>{};
    return all.empty() ? std::vector(own.begin(), own.end()) : all;
}

Line line_between(const git::Repository& repository, const std::string& start, const std::string& end) {
    const auto base = repository.merge_base(start, end);
    // With no base, or with the ends swapped, the walk says what is wrong.
    const bool is_aside = base && base != start && base != end;
    Line line{
        .repository = repository, .commits = repository.line(is_aside ? *base : start, end), .starts_aside = is_aside};
    if (is_aside) {
        line.commits.insert(line.commits.begin(), start);
    }
    return line;
}

std::vector<Line> merged_lines(const Line& line, std::size_t position) {
    const auto& repository = line.repository;
    const auto& before = line.commits[position - 1];
    std::vector<Line> lines;
    for (const auto& parent : repository.parents(line.commits[position])) {
        const auto fork = parent == before ? parent : repository.merge_base(before, parent);
        if (fork == parent) {
            continue;
        }
        Line inner{repository, line.slot, line.context, {}, line.via, !fork};
        inner.via.push_back(line.commits[position]);
        if (fork) {
            inner.commits = repository.line(*fork, parent);
        } else {
            // A history with a root of its own is compared with the commit that it was merged into.
            inner.commits = repository.line(repository.root_of(parent), parent);
            inner.commits.insert(inner.commits.begin(), before);
        }
        lines.push_back(std::move(inner));
    }
    return lines;
}

std::optional<Line> submodule_line(const Line& line, std::size_t position) {
    const auto& commit = line.commits[position];
    const auto parents = line.repository.parents(commit);
    if (parents.empty() || parents[0] != line.commits[position - 1] || !(line.slot.empty() || line.slot[0] == '/')) {
        return std::nullopt;
    }
    const auto changes = line.repository.changes(commit);
    if (changes.size() != 1 || changes[0].old_commit.empty()) {
        return std::nullopt;
    }
    const auto& [path, old_commit, new_commit] = changes[0];
    const auto submodule = line.repository.submodule(commit, path);
    if (!submodule || submodule->merge_base(old_commit, new_commit) != old_commit) {
        return std::nullopt;
    }
    Line inner{*submodule, line.slot + "/" + path, line.context, submodule->line(old_commit, new_commit), line.via};
    inner.context[line.slot] = commit;
    inner.via.push_back(commit);
    return inner;
}

} // namespace regress::workspace
