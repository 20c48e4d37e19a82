#pragma once

#include "git/repository.h"

namespace regress::git {

/// What becomes of files that the commit does not have, such as build output.
enum class Leftovers { keep, remove };

/// Puts a commit and its submodules into `folder`: a real repository that borrows the source's objects and never
/// writes to it. Files that stay the same keep their times, so builds stay incremental. `submodules` overrides the
/// commits of submodules, by path.
void check_out(const Repository& source, const std::string& id, const fs::path& folder, const Labels& submodules,
               Leftovers leftovers);

} // namespace regress::git
