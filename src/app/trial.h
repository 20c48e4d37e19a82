#pragma once

#include "config/settings.h"

namespace regress::app {

struct Tried {
    config::Recipe recipe;
    std::string finding; ///< what the trial showed, as a sentence
};

/// Builds and runs a copy of the working tree, and throws with the log's end if that gives no figure. For a command
/// that writes no results, it chooses the quietest measure that would not hide a change.
[[nodiscard]] Tried try_recipe(config::Recipe recipe, const Mappings& mappings);

} // namespace regress::app
