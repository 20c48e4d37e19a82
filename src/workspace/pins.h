#pragma once

#include "config/recipe.h"
#include "git/repository.h"

namespace regress::workspace {

/// What a pin's file says at some commit.
struct Pinned {
    std::string word;   ///< as it stands in the file
    std::string commit; ///< of the pinned repository
};

/// The file's first full commit id, or else its first word outside a comment. Nothing if the commit has no such file.
/// Throws if the pinned repository lacks what it names.
[[nodiscard]] std::optional<Pinned> pinned_at(const git::Repository& repository, const std::string& commit,
                                              const config::Pin& pin);

} // namespace regress::workspace
