#pragma once

#include "config/settings.h"

namespace regress::app {

struct Tried {
    config::Recipe recipe;
    std::string finding; ///< what the trial showed, as a sentence
    std::vector<std::string> unused_paths;
};

/// Builds and runs a copy of the working tree, and throws with the log's end if that gives no figure. For a command
/// that writes no results, it chooses the quietest measure that would not hide a change.
[[nodiscard]] Tried try_recipe(config::Recipe recipe, const Mappings& mappings);

/// What to do about a trial that failed, going by the end of its log; empty if that does not say.
[[nodiscard]] std::string likely_cause(std::string_view log);

} // namespace regress::app
