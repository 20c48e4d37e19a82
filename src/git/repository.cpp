#include "git/repository.h"

#include "git/conventions.h"
#include "git/handle.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace regress::git {
namespace {

Handle<git_commit> commit_at(const Repository& repository, const std::string& id) {
    const auto oid = oid_of(id);
    auto commit = acquire(git_commit_free, git_commit_lookup, repository.handle(), &oid);
    if (!commit) {
        throw repository.lacks(fmt::format("the commit {}", id.substr(0, 12)));
    }
    return commit;
}

Handle<git_tree> tree_at(const Repository& repository, const std::string& id) {
    return acquire(git_tree_free, git_commit_tree, commit_at(repository, id).get());
}

Module module_entry(const Repository& repository, const std::string& id, const std::string& path) {
    const auto blob = acquire(git_object_free, git_revparse_single, repository.handle(), (id + ":.gitmodules").c_str());
    if (!blob || git_object_type(blob.get()) != GIT_OBJECT_BLOB) {
        return {};
    }
    const auto* content = reinterpret_cast<const git_blob*>(blob.get());
    return module_at({static_cast<const char*>(git_blob_rawcontent(content)), git_blob_rawsize(content)}, path);
}

} // namespace

Repository::Repository(const fs::path& path) : path_(fs::absolute(path).lexically_normal()) {
    auto opened = acquire(git_repository_free, git_repository_open_ext, path.c_str(), 0U, nullptr);
    if (!opened) {
        throw input_error(fmt::format("{}: is not a git repository: {}", path.string(), last_cause()));
    }
    handle_ = std::move(opened);
}

Error Repository::lacks(const std::string& what) const {
    if (git_repository_is_shallow(handle()) == 1) {
        return input_error(fmt::format("{}: is a shallow clone that lacks {}", path_.string(), what),
                           "Run `git fetch --unshallow`, or check out with `fetch-depth: 0`.");
    }
    return input_error(fmt::format("{}: does not have {}", path_.string(), what),
                       "Check the name, or run `git fetch`.");
}

std::optional<std::string> Repository::find(const std::string& revision) const {
    const auto object = acquire(git_object_free, git_revparse_single, handle(), revision.c_str());
    if (!object) {
        return std::nullopt;
    }
    const auto commit = acquire(git_object_free, git_object_peel, object.get(), GIT_OBJECT_COMMIT);
    return commit ? std::optional(id_of(git_object_id(commit.get()))) : std::nullopt;
}

std::string Repository::resolve(const std::string& revision) const {
    if (const auto id = find(revision)) {
        return *id;
    }
    if (text::contains(last_cause(), "ambiguous")) {
        throw input_error(fmt::format("{}: '{}' fits several commits", path_.string(), revision),
                          "Give more of its digits.");
    }
    throw lacks(fmt::format("the commit '{}'", revision));
}

std::string Repository::main_commit(const std::string& id) const {
    const auto named = nightly_source(git_commit_message(commit_at(*this, id).get()));
    return named.empty() ? id : resolve(std::string(named));
}

Commit Repository::describe(const std::string& id) const {
    const auto commit = commit_at(*this, id);
    const char* summary = git_commit_summary(commit.get());
    const std::string subject = summary == nullptr ? "" : summary;
    return {id, git_commit_author(commit.get())->name, subject, static_cast<double>(git_commit_time(commit.get())),
            pull_request_of(subject, git_commit_message(commit.get()))};
}

std::vector<std::string> Repository::parents(const std::string& id) const {
    const auto commit = commit_at(*this, id);
    std::vector<std::string> ids(git_commit_parentcount(commit.get()));
    for (unsigned i = 0; i < ids.size(); ++i) {
        ids[i] = id_of(git_commit_parent_id(commit.get(), i));
    }
    return ids;
}

std::optional<std::string> Repository::merge_base(const std::string& one, const std::string& other) const {
    const auto first = oid_of(one);
    const auto second = oid_of(other);
    git_oid base{};
    return git_merge_base(&base, handle(), &first, &second) == 0 ? std::optional(id_of(&base)) : std::nullopt;
}

std::vector<std::string> Repository::line(const std::string& start, const std::string& end) const {
    // The plain first-parent walk needs nothing older than `start`, so it works in a shallow clone that has the range.
    std::vector<std::string> ids{end};
    const auto walk = [&](auto choose) {
        for (ids.resize(1); ids.back() != start;) {
            const auto all = parents(ids.back());
            const auto next = choose(all);
            if (next == all.end()) {
                return false;
            }
            ids.push_back(*next);
        }
        return true;
    };
    const auto first = [](const std::vector<std::string>& all) { return all.begin(); };
    const auto toward_start = [&](const std::vector<std::string>& all) {
        return all.size() == 1 ? all.begin() : std::ranges::find_if(all, [&](const std::string& parent) {
            return merge_base(parent, start) == start;
        });
    };
    if (!walk(first) && (merge_base(start, end) != start || !walk(toward_start))) {
        throw input_error(
            fmt::format("{}: {} is not an ancestor of {}", path_.string(), start.substr(0, 12), end.substr(0, 12)),
            merge_base(start, end) == end ? "The older commit comes first." : "Start from their merge base.");
    }
    std::ranges::reverse(ids);
    return ids;
}

std::string Repository::as_of(double time) const {
    auto id = resolve("HEAD");
    while (describe(id).time > time && !parents(id).empty()) {
        id = parents(id).front();
    }
    return id;
}

std::vector<FileChange> Repository::changes(const std::string& id) const {
    const auto older = parents(id);
    const auto before = older.empty() ? Handle<git_tree>(nullptr, git_tree_free) : tree_at(*this, older.front());
    const auto diff =
        acquire(git_diff_free, git_diff_tree_to_tree, handle(), before.get(), tree_at(*this, id).get(), nullptr);
    std::vector<FileChange> files;
    for (std::size_t i = 0; diff && i < git_diff_num_deltas(diff.get()); ++i) {
        const auto* delta = git_diff_get_delta(diff.get(), i);
        const bool moved = delta->old_file.mode == GIT_FILEMODE_COMMIT && delta->new_file.mode == GIT_FILEMODE_COMMIT;
        files.push_back(
            {delta->new_file.path, moved ? id_of(&delta->old_file.id) : "", moved ? id_of(&delta->new_file.id) : ""});
    }
    return files;
}

std::vector<std::optional<std::size_t>> Repository::ancestry_ranks(std::span<const std::string> revisions) const {
    const auto walker = acquire(git_revwalk_free, git_revwalk_new, handle());
    git_revwalk_sorting(walker.get(), GIT_SORT_TOPOLOGICAL | GIT_SORT_TIME | GIT_SORT_REVERSE);
    std::unordered_multimap<std::string, std::size_t> wanted;
    for (std::size_t i = 0; i < revisions.size(); ++i) {
        if (const auto id = revisions[i].empty() ? std::nullopt : find(revisions[i])) {
            const auto oid = oid_of(wanted.emplace(main_commit(*id), i)->first);
            git_revwalk_push(walker.get(), &oid);
        }
    }
    std::vector<std::optional<std::size_t>> ranks(revisions.size());
    git_oid oid{};
    for (std::size_t rank = 0; git_revwalk_next(&oid, walker.get()) == 0; ++rank) {
        for (auto [at, end] = wanted.equal_range(id_of(&oid)); at != end; ++at) {
            ranks[at->second] = rank;
        }
    }
    return ranks;
}

Repository Repository::submodule(const std::string& id, const std::string& path) const {
    const auto [name, url] = module_entry(*this, id, path);
    const char* folder = git_repository_workdir(handle());
    const fs::path root = folder == nullptr ? git_repository_path(handle()) : folder;
    const fs::path local = url.starts_with("file://") ? url.substr(7) : url;
    for (const auto& place : {root / path, fs::path(git_repository_commondir(handle())) / "modules" / name,
                              url.empty() ? root / path : (root / local).lexically_normal()}) {
        if (acquire(git_repository_free, git_repository_open, place.c_str())) {
            return Repository(place);
        }
    }
    throw input_error(fmt::format("{}: has no clone of the submodule '{}'", path_.string(), path),
                      "Run `git submodule update --init --recursive` there.");
}

} // namespace regress::git
