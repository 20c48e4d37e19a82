#pragma once

#include "config/yaml.h"

#include <map>
#include <set>

namespace regress::config {

/// Where a run's figure comes from.
enum class Measure { results, wall_time, failure, cpu_time, peak_memory, instructions };

/// Where `run` does its work. With `remote` it only submits a job and waits, so runs may overlap.
enum class Runner { local, slurm, remote };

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

/// Another repository, whose commit a file of the one under test names.
struct Pin {
    std::string file;
    fs::path path;
};

/// Commits that need no build.
struct Prebuilt {
    std::string list;    ///< prints each one, and what to install for it
    std::string install; ///< runs in place of `build`
    fs::path folder;     ///< in which `list` runs
};

/// How to build and run a commit. Its keys may stand in `regress.yaml` and in `bisection.yaml`.
struct Recipe {
    fs::path repo;
    std::string build;
    std::string run;
    std::set<Measure> measures{Measure::results};
    bool keep_builds = false;
    bool clean = false;
    double build_timeout = 0; ///< seconds; 0 for none
    double run_timeout = 0;
    double disk_budget = 0;                       ///< bytes; 0 for none
    std::map<std::string, fs::path> dependencies; ///< checked out as of each commit's date
    std::map<std::string, Repository> repositories;
    std::map<std::string, Pin> pins;
    Prebuilt prebuilt;
    Runner runner = Runner::local;
    Slurm slurm;
    bool duet = false;                    ///< both sides of a pair run at once, on one core
    std::vector<std::string> artifacts;   ///< what a build makes, within the checkout
    std::vector<std::string> carry;       ///< copied from the working tree into every checkout
    std::vector<std::string> build_paths; ///< a change to no other path needs a build; empty for all
    std::size_t warmup = 0;               ///< runs to discard after a build
    std::string profile;                  ///< `callgrind`, `perf`, or a command; empty for the first that is installed
    /// Of each side, unless the profiler counts exactly. With fewer, a test of noise has little power.
    std::size_t profile_runs = default_profile_runs;
    static constexpr std::size_t default_profile_runs = 5;

    [[nodiscard]] bool only_counts() const { return measures == std::set{Measure::instructions}; }

    /// Whether a run can be asked for some of its benchmarks. What the whole command uses is then not measured.
    [[nodiscard]] bool can_select() const {
        return measures.contains(Measure::results) && !measures.contains(Measure::failure);
    }

    /// Whether a commit takes anything but a checkout.
    [[nodiscard]] bool builds() const { return !build.empty() || !prebuilt.list.empty(); }

    /// Whether a commit that is not prebuilt can be measured.
    [[nodiscard]] bool can_build() const { return !build.empty() || prebuilt.list.empty(); }

    /// Whether each comparison is made within a task, on a machine or a core that the next task does not share.
    [[nodiscard]] bool runs_in_pairs() const { return runner == Runner::slurm || duet; }
    [[nodiscard]] std::vector<std::string> measure_list() const;
};

/// Overrides the fields that `document` has. Besides `other_keys`, it may hold only the recipe's.
void read_recipe(const Yaml& document, std::vector<std::string> other_keys, Recipe& recipe);

[[nodiscard]] const std::vector<std::string>& measure_names();
[[nodiscard]] const std::vector<std::string>& runner_names();

} // namespace regress::config
