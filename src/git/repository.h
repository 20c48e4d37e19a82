#pragma once

#include "model/commit.h"
#include "model/key.h"
#include "support/files.h"

#include <span>

struct git_repository;

namespace regress::git {

struct FileChange {
    std::string path;
    std::string old_commit; ///< these two only where a submodule was moved
    std::string new_commit;
};

/// A repository that is only read. Ids are full commit ids. Commits that `git replace` replaced read as git shows them.
class Repository {
public:
    /// Opens the repository at or above `path`, bare or not.
    explicit Repository(const fs::path& path);

    /// A branch, tag, short id or any other revision that git understands.
    [[nodiscard]] std::optional<std::string> find(const std::string& revision) const;

    /// `find`, or an error that says why not.
    [[nodiscard]] std::string resolve(const std::string& revision) const;

    /// For a commit of a nightly branch, the commit of main that it was cut from; for any other, itself.
    [[nodiscard]] std::string main_commit(const std::string& id) const;

    [[nodiscard]] Commit describe(const std::string& id) const;
    [[nodiscard]] std::vector<std::string> parents(const std::string& id) const;
    [[nodiscard]] std::optional<std::string> merge_base(const std::string& one, const std::string& other) const;

    /// From `start` to `end`, both included, by first parents wherever those descend from `start`.
    [[nodiscard]] std::vector<std::string> line(const std::string& start, const std::string& end) const;

    /// The commits that `end` has and `start` lacks, oldest first.
    [[nodiscard]] std::vector<std::string> between(const std::string& start, const std::string& end) const;

    /// Where a commit's first parents end.
    [[nodiscard]] std::string root_of(std::string id) const;

    /// The newest commit on HEAD's first-parent line that is no later than `time`.
    [[nodiscard]] std::string as_of(double time) const;

    /// A file's content at a commit; nothing if it has no such file.
    [[nodiscard]] std::optional<std::string> file_at(const std::string& id, const std::string& path) const;

    /// The commit whose content stands for this one's: itself, unless it was replaced.
    [[nodiscard]] std::string replacement(const std::string& id) const;

    /// Against its first parent.
    [[nodiscard]] std::vector<FileChange> changes(const std::string& id) const;

    /// From one commit, or from nothing if `base` is empty, to another.
    [[nodiscard]] std::vector<FileChange> changes(const std::string& base, const std::string& id) const;

    /// For each revision, a number that is larger for descendants than for their ancestors; nothing if it is
    /// unknown, or if a force-push has left it behind: neither `branch` nor, without one, any ref leads to it.
    [[nodiscard]] std::vector<std::optional<std::size_t>> ancestry_ranks(std::span<const std::string> revisions,
                                                                         const std::string& branch) const;

    /// The local clone of the submodule at `path` of commit `id`. Nothing for one that git would leave empty too.
    [[nodiscard]] std::optional<Repository> submodule(const std::string& id, const std::string& path) const;

    [[nodiscard]] const fs::path& path() const { return path_; }
    [[nodiscard]] git_repository* handle() const { return handle_.get(); }

    /// The error for a commit that is not there, which in a shallow clone is the likely cause.
    [[nodiscard]] Error lacks(const std::string& what) const;

private:
    /// libgit2 fails at the edge of a shallow clone, and knows nothing of replacements.
    [[nodiscard]] bool needs_git_to_walk() const;

    /// All that leads to some commits, parents first.
    [[nodiscard]] std::vector<std::string> walk(const std::vector<std::string>& tips) const;

    fs::path path_;
    std::shared_ptr<git_repository> handle_;
    Labels replacements_;
    bool has_reftable_ = false;
};

} // namespace regress::git
