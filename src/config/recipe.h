#pragma once

#include "config/yaml.h"

#include <map>

namespace regress::config {

/// Where a run's figure comes from.
enum class Measure { results, wall_time, failure };

struct Slurm {
    std::string partition;
    std::string cpus;
    std::string memory;
    std::string gpus;
    bool exclusive = false;
    std::vector<std::string> options; ///< further arguments for `sbatch`
};

/// Another repository that may be the cause.
struct Repository {
    fs::path path;
    std::string start;
    std::string end;
};

/// How to build and run a commit. Its keys may stand in `regress.yaml` and in `bisection.yaml`.
struct Recipe {
    fs::path repo;
    std::string build;
    std::string run;
    Measure measure = Measure::results;
    bool keep_builds = false;
    bool clean = false;
    double build_timeout = 0; ///< seconds; 0 for none
    double run_timeout = 0;
    double disk_budget = 0;                       ///< bytes; 0 for none
    std::map<std::string, fs::path> dependencies; ///< checked out as of each commit's date
    std::map<std::string, Repository> repositories;
    bool use_slurm = false;
    Slurm slurm;
};

/// Overrides the fields that `document` has. Besides `other_keys`, it may hold only the recipe's.
void read_recipe(const Yaml& document, std::vector<std::string> other_keys, Recipe& recipe);

[[nodiscard]] const std::vector<std::string>& measure_names();

} // namespace regress::config
