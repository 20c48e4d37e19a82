#include "git/repository.h"

#include "git/command.h"
#include "git/conventions.h"
#include "git/handle.h"
#include "git/promised.h"
#include "git/refs.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

namespace regress::git {
namespace {

Handle<git_commit> commit_at(const Repository& repository, const std::string& id) {
    const auto oid = oid_of(repository.replacement(id));
    auto commit = acquire(git_commit_free, git_commit_lookup, repository.handle(), &oid);
    if (!commit) {
        throw repository.lacks(fmt::format("the commit {}", id.substr(0, 12)));
    }
    return commit;
}

Handle<git_tree> tree_at(const Repository& repository, const std::string& id) {
    return acquire(git_tree_free, git_commit_tree, commit_at(repository, id).get());
}

/// Null if there is none. Whether another user's repository may be trusted is left to git, which knows all the
/// forms of `safe.directory`.
Handle<git_repository> open(const fs::path& path, unsigned flags) {
    auto opened = acquire(git_repository_free, git_repository_open_ext, path.c_str(), flags, nullptr);
    if (!opened && text::contains(last_cause(), "not owned") && ask_git(path, "rev-parse --git-dir").ok) {
        git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
        opened = acquire(git_repository_free, git_repository_open_ext, path.c_str(), flags, nullptr);
        git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 1);
    }
    return opened;
}

Error cannot_open(const fs::path& path) {
    const auto cause = last_cause();
    if (text::contains(cause, "not owned")) {
        return input_error(fmt::format("{}: belongs to another user, and git does not trust it", path.string()),
                           "If you do, run `git config --global --add safe.directory` with its full path.");
    }
    if (text::contains(cause, "objectformat")) {
        return input_error(
            fmt::format("{}: is a repository with SHA-256 ids, which regress cannot read", path.string()),
            "`git fast-export` and `git fast-import` make a copy with SHA-1 ids.");
    }
    if (text::contains(cause, "extension")) {
        return input_error(
            fmt::format("{}: is a git repository of a kind that regress cannot read: {}", path.string(), cause),
            "Make a plain `git clone` of it, and name that with --repo.");
    }
    return input_error(fmt::format("{}: is not a git repository: {}", path.string(), cause));
}

} // namespace

Repository::Repository(const fs::path& path) : path_(fs::absolute(path).lexically_normal()) {
    auto opened = open(path, 0);
    if (!opened) {
        throw cannot_open(path);
    }
    handle_ = std::move(opened);
    has_reftable_ = has_reftable(*this);
    if (setting_of(*this, "core.useReplaceRefs") != "false") {
        replacements_ = refs_in(*this, "refs/replace/");
    }
}

std::string Repository::replacement(const std::string& id) const {
    constexpr int deepest = 5; // as in git
    auto last = id;
    for (int depth = 0; depth < deepest && replacements_.contains(last); ++depth) {
        last = replacements_.at(last);
    }
    return last;
}

bool Repository::needs_git_to_walk() const {
    return git_repository_is_shallow(handle()) == 1 || !replacements_.empty();
}

std::optional<std::string> Repository::file_at(const std::string& id, const std::string& path) const {
    const auto name = replacement(id) + ":" + path;
    const auto blob = acquire(git_object_free, git_revparse_single, handle(), name.c_str());
    if (!blob || git_object_type(blob.get()) != GIT_OBJECT_BLOB) {
        return std::nullopt;
    }
    const auto* content = reinterpret_cast<const git_blob*>(blob.get());
    return std::string(static_cast<const char*>(git_blob_rawcontent(content)), git_blob_rawsize(content));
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
    const bool is_id =
        revision.size() == GIT_OID_HEXSZ && revision.find_first_not_of("0123456789abcdef") == std::string::npos;
    if (!is_id && (has_reftable_ || !replacements_.empty())) {
        const auto reply = ask_git(path_, "rev-parse -q --verify --end-of-options " +
                                              text::shell_word(revision + "^{commit}") + " 2>/dev/null");
        return reply.ok ? std::optional(reply.text) : std::nullopt;
    }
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
    if (needs_git_to_walk()) {
        const auto reply = ask_git(path_, fmt::format("merge-base {} {}", one, other));
        return reply.ok ? std::optional(reply.text) : std::nullopt;
    }
    const auto first = oid_of(one);
    const auto second = oid_of(other);
    git_oid base{};
    return git_merge_base(&base, handle(), &first, &second) == 0 ? std::optional(id_of(&base)) : std::nullopt;
}

std::vector<std::string> Repository::line(const std::string& start, const std::string& end) const {
    if (const auto base = merge_base(start, end); base != start) {
        if (!base && git_repository_is_shallow(handle()) == 1) {
            throw lacks(fmt::format("the commits from {} to {}", start.substr(0, 12), end.substr(0, 12)));
        }
        throw input_error(
            fmt::format("{}: {} is not an ancestor of {}", path_.string(), start.substr(0, 12), end.substr(0, 12)),
            base == end ? "The older commit comes first."
            : base      ? "Their merge base is " + base->substr(0, 12) + "."
                        : "They have no history in common.");
    }
    // Of the commits that `start` lacks, those that descend from it. Parents come before their children.
    std::unordered_map<std::string, std::string> way_back{{start, ""}};
    for (const auto& id : between(start, end)) {
        const auto all = parents(id);
        if (const auto parent =
                std::ranges::find_if(all, [&](const std::string& one) { return way_back.contains(one); });
            parent != all.end()) {
            way_back[id] = *parent;
        }
    }
    std::vector<std::string> ids{end};
    while (ids.back() != start) {
        ids.push_back(way_back.at(ids.back()));
    }
    std::ranges::reverse(ids);
    return ids;
}

std::vector<std::string> Repository::between(const std::string& start, const std::string& end) const {
    std::vector<std::string> ids;
    if (needs_git_to_walk()) {
        const auto reply = ask_git(path_, fmt::format("rev-list --topo-order --reverse {}..{}", start, end));
        const auto words = text::words(reply.ok ? std::string_view(reply.text) : "");
        return {words.begin(), words.end()};
    }
    const auto walker = acquire(git_revwalk_free, git_revwalk_new, handle());
    git_revwalk_sorting(walker.get(), GIT_SORT_TOPOLOGICAL | GIT_SORT_REVERSE);
    git_revwalk_push_range(walker.get(), fmt::format("{}..{}", start, end).c_str());
    for (git_oid oid{}; git_revwalk_next(&oid, walker.get()) == 0;) {
        ids.push_back(id_of(&oid));
    }
    return ids;
}

std::string Repository::root_of(std::string id) const {
    if (needs_git_to_walk()) {
        return ask_git(path_, "rev-list --first-parent --max-parents=0 " + id).text;
    }
    while (!parents(id).empty()) {
        id = parents(id).front();
    }
    return id;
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
    return changes(older.empty() ? "" : older.front(), id);
}

std::vector<FileChange> Repository::changes(const std::string& base, const std::string& id) const {
    const auto compare = [&]() -> Handle<git_diff> {
        const auto before = base.empty() ? Handle<git_tree>(nullptr, git_tree_free) : tree_at(*this, base);
        const auto after = tree_at(*this, id);
        if (!after || (!before && !base.empty())) {
            return {nullptr, git_diff_free};
        }
        return acquire(git_diff_free, git_diff_tree_to_tree, handle(), before.get(), after.get(), nullptr);
    };
    auto diff = compare();
    if (!diff) {
        fetch_promised(*this, std::array{id, base.empty() ? id : base}, Content::trees);
        diff = compare();
    }
    std::vector<FileChange> files;
    for (std::size_t i = 0; diff && i < git_diff_num_deltas(diff.get()); ++i) {
        const auto* delta = git_diff_get_delta(diff.get(), i);
        const bool moved = delta->old_file.mode == GIT_FILEMODE_COMMIT && delta->new_file.mode == GIT_FILEMODE_COMMIT;
        files.push_back(
            {delta->new_file.path, moved ? id_of(&delta->old_file.id) : "", moved ? id_of(&delta->new_file.id) : ""});
    }
    return files;
}

std::vector<std::string> Repository::walk(const std::vector<std::string>& tips) const {
    if (!replacements_.empty()) {
        const auto reply = ask_git(path_, "rev-list --date-order --reverse " + text::join(tips, " "));
        const auto words = text::words(reply.ok ? std::string_view(reply.text) : "");
        return {words.begin(), words.end()};
    }
    const auto walker = acquire(git_revwalk_free, git_revwalk_new, handle());
    git_revwalk_sorting(walker.get(), GIT_SORT_TOPOLOGICAL | GIT_SORT_TIME | GIT_SORT_REVERSE);
    for (const auto& tip : tips) {
        const auto oid = oid_of(tip);
        git_revwalk_push(walker.get(), &oid);
    }
    std::vector<std::string> ids;
    for (git_oid oid{}; git_revwalk_next(&oid, walker.get()) == 0;) {
        ids.push_back(id_of(&oid));
    }
    return ids;
}

std::vector<std::optional<std::size_t>> Repository::ancestry_ranks(std::span<const std::string> revisions,
                                                                   const std::string& branch) const {
    std::unordered_multimap<std::string, std::size_t> wanted;
    for (std::size_t i = 0; i < revisions.size(); ++i) {
        if (const auto id = revisions[i].empty() ? std::nullopt : find(revisions[i])) {
            wanted.emplace(main_commit(*id), i);
        }
    }
    std::vector<std::string> tips;
    for (const auto& name : {"refs/heads/" + branch, "refs/remotes/origin/" + branch}) {
        if (const auto tip = branch.empty() ? std::nullopt : find(name)) {
            tips.push_back(main_commit(*tip));
        }
    }
    auto others = tips.empty() ? refs_in(*this, "refs/") : Labels{};
    others["HEAD"] = "HEAD";
    for (const auto& ref : others) {
        if (const auto tip = find(ref.second)) {
            tips.push_back(*tip);
        }
    }
    std::vector<std::optional<std::size_t>> ranks(revisions.size());
    const auto ids = walk(tips);
    for (std::size_t rank = 0; rank < ids.size(); ++rank) {
        for (auto [at, end] = wanted.equal_range(ids[rank]); at != end; ++at) {
            ranks[at->second] = rank;
        }
    }
    return ranks;
}

std::optional<Repository> Repository::submodule(const std::string& id, const std::string& path) const {
    const auto [name, url, update] = module_at(file_at(id, ".gitmodules").value_or(""), path);
    const auto chosen = setting_of(*this, fmt::format("submodule.{}.update", name).c_str());
    if ((chosen.empty() ? update : chosen) == "none") {
        return std::nullopt;
    }
    const char* folder = git_repository_workdir(handle());
    const fs::path root = folder == nullptr ? git_repository_path(handle()) : folder;
    const fs::path local = url.starts_with("file://") ? url.substr(7) : url;
    for (const auto& place : {root / path, fs::path(git_repository_commondir(handle())) / "modules" / name,
                              url.empty() ? root / path : (root / local).lexically_normal()}) {
        if (open(place, GIT_REPOSITORY_OPEN_NO_SEARCH)) {
            return Repository(place);
        }
    }
    if (name.empty()) {
        return std::nullopt;
    }
    throw input_error(fmt::format("{}: has no clone of the submodule '{}'", path_.string(), path),
                      "Run `git submodule update --init --recursive` there.");
}

} // namespace regress::git
