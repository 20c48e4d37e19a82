#pragma once

#include "app/measuring.h"
#include "common.h"
#include "reading.h"

namespace regress::cli {

/// The flags of the commands that build and run revisions in a work folder.
struct WorkFlags {
    Common common;
    Reading reading;
    std::string config_file, start, end, repo, build, run, profile, work_dir;
    std::vector<std::string> tests, measures, artifacts, carry;
    bool keep_builds = false, clean = false, restart = false, duet = false, explain = false;
    std::optional<double> confidence, build_timeout, run_timeout;
    std::size_t max_runs = 0, warmup = 0;

    /// All that `bisect` and `ab` take. The other commands pick from the three parts.
    void add_to(const Command& command);
    void add_recipe_to(const Command& command);
    void add_measures_to(const Command& command);
    void add_profile_to(const Command& command);

    /// The flags, over the config file, over the settings. A lone argument is a config, or a range as git writes it.
    [[nodiscard]] config::Bisection resolved(const config::Settings& settings, std::size_t jobs);

    [[nodiscard]] workspace::WorkOptions place(const config::Bisection& config, const config::Settings& settings,
                                               const std::string& command) const;
};

} // namespace regress::cli
