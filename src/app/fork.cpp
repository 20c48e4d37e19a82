#include "app/fork.h"

#include <algorithm>

namespace regress::app {
namespace {

/// The newest commit of main that the branch has. In a clone without main's ref, its newest run stands for main.
std::string merge_base_of(const git::Repository& repository, const std::string& tip, const std::string& base,
                          const Branch& main) {
    auto newest = base;
    const auto names = main.name.empty() ? std::vector<std::string>{"main", "master"} : std::vector{main.name};
    std::vector<std::string> heads{main.runs.back().info.commit};
    for (const auto& name : names) {
        heads.insert(heads.end(), {name, "origin/" + name});
    }
    for (const auto& head : heads) {
        const auto id = head.empty() ? std::nullopt : repository.find(head);
        auto fork = id ? repository.merge_base(repository.main_commit(*id), tip) : std::nullopt;
        // Results of main's own tip are of no branch, and all since the base is theirs.
        if (fork && fork != tip && repository.merge_base(*fork, newest) == newest) {
            newest = *fork;
        }
    }
    return newest;
}

} // namespace

Fork fork_of(Branch main, const RunInfo& branch, const std::string& repo) {
    std::erase_if(main.runs, [&](const store::StoredRun& run) {
        return !branch.commit.empty() && run.info.commit == branch.commit;
    });
    if (main.runs.empty()) {
        throw input_error("the history has no run of another commit", "Add main's results with `regress history add`.");
    }
    const auto repository = repository_here(repo);
    const auto own = branch.commit.empty() ? "HEAD" : branch.commit;
    const auto tip = !repo.empty() ? repository->resolve(own) : (repository ? repository->find(own) : std::nullopt);
    const auto commit_of = [&](const store::StoredRun& run) {
        const auto id = tip && !run.info.commit.empty() ? repository->find(run.info.commit) : std::nullopt;
        return id ? repository->main_commit(*id) : "";
    };
    const auto end = std::find_if(main.runs.rbegin(), main.runs.rend(), [&](const store::StoredRun& run) {
                         const auto commit = commit_of(run);
                         return !commit.empty() && repository->merge_base(commit, *tip) == commit;
                     }).base();
    if (end == main.runs.begin()) {
        return repo.empty()
                   ? Fork{main.runs}
                   : throw input_error(
                         "the history has no run at or before the merge base",
                         "Check out with `fetch-depth: 0`, and add main's results with `regress history add`.");
    }
    const auto base = commit_of(*std::prev(end));
    return {{main.runs.begin(), end},
            repository->between(base, merge_base_of(*repository, *tip, base, main)).size(),
            repository->between(base, *tip).size(),
            end == main.runs.end() ? std::nullopt : std::optional(*end)};
}

} // namespace regress::app
