#pragma once

#include "support/files.h"

namespace regress::git {

/// Takes git's variables that point at a repository out of this program's environment, so that no command inherits
/// them. A hook sets them, and a `git clone` in a build would then write to the user's own index. Call it before any
/// thread starts.
void forget_repository_variables();

struct Reply {
    bool ok = false;
    std::string text; ///< what it printed, its errors too
    bool is_late = false;
};

/// Runs `git -C folder` for a step that libgit2 cannot do. `arguments` is shell text, with users' words quoted.
/// A limit on its time holds only off a terminal, where nobody can be typing a passphrase or press Ctrl-C.
[[nodiscard]] Reply ask_git(const fs::path& folder, const std::string& arguments, int most_seconds = 0);

} // namespace regress::git
