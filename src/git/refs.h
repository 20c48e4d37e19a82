#pragma once

#include "git/repository.h"

/// A clone's refs and settings, however it keeps them.
namespace regress::git {

/// As `git config` gives it; empty if it is not set.
[[nodiscard]] std::string setting_of(const Repository& repository, const char* name);

/// libgit2 reads the objects of such a clone, but only git reads its refs.
[[nodiscard]] bool has_reftable(const Repository& repository);

/// The objects of the refs under a prefix such as `refs/tags/`, by the rest of their names.
[[nodiscard]] Labels refs_in(const Repository& repository, const std::string& prefix);

/// The commits that tags point at.
[[nodiscard]] std::map<std::string, std::string> tags_by_commit(const Repository& repository);

} // namespace regress::git
