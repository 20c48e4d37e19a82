#pragma once

#include "config/recipe.h"

namespace regress::app {

struct InitRequest {
    std::string folder = ".";
    config::Recipe recipe; ///< as far as it was given
    std::string install;   ///< a command for each job
    std::string action;
    std::string start_label; ///< without which a pull request is not measured
    bool is_measure_given = false;
    bool no_trial = false;
};

/// Writes a project's settings and workflows, and overwrites nothing that a person wrote. Gives the lines to show.
[[nodiscard]] std::vector<std::string> init(const InitRequest& request);

} // namespace regress::app
