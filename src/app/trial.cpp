#include "app/trial.h"

#include "app/measuring.h"
#include "git/working_tree.h"
#include "support/console.h"
#include "workspace/bisection.h"
#include "workspace/ownership.h"

#include <fmt/core.h>

namespace regress::app {
namespace {

using config::Measure;

/// One checkout, built once, for several ways of measuring.
class Trial {
public:
    Trial(const config::Recipe& recipe, const std::vector<Mapping>& mappings)
        : work_{
              .folder = workspace::home_in(recipe.repo) / "init", .restart = true, .reading = {.mappings = mappings}} {
        config_.start = config_.end = git::snapshot(git::Repository(recipe.repo), {});
        config_.recipe = recipe;
        config_.recipe.duet = false;
    }

    /// The lowest figure of each series over some runs.
    std::map<Key, double> measure(const std::set<Measure>& measures, std::size_t runs) {
        config_.recipe.measures = measures;
        std::map<Key, double> lowest;
        interruptible([&] {
            if (!work_.restart) {
                fs::remove(work_.folder / "journal.jsonl");
            }
            const auto config = workspace::resolved(config_, 1);
            workspace::WorkFolder folder(config, work_);
            work_.restart = false;
            const auto revision = bisect::ends_of(config)[1];
            folder.measure({.tasks = {std::vector(runs, revision)}});
            if (folder.records().good_runs(revision) == 0) {
                folder.measure({.tasks = {{revision}}}); // a run counts as broken once it has failed twice
                folder.require(revision, "the working tree");
            }
            for (const auto& run : folder.records().runs) {
                wrote_results |= fs::exists(workspace::output_beside(work_.folder / run.log));
                for (const auto& [key, value] : run.results) {
                    lowest[key] = std::min(value, lowest.try_emplace(key, value).first->second);
                }
            }
        });
        return lowest;
    }

    void clean_up() const { fs::remove_all(work_.folder); }

    bool wrote_results = false;

private:
    config::Bisection config_;
    workspace::WorkOptions work_;
};

double figure(const std::map<Key, double>& figures, std::string_view metric) {
    const auto found = std::ranges::find_if(figures, [&](const auto& entry) { return entry.first->metric == metric; });
    return found == figures.end() ? 0 : found->second;
}

bool can_count(Trial& trial) {
    try {
        return !trial.measure({Measure::instructions}, 1).empty();
    } catch (const Error&) {
        return false;
    }
}

std::string choose_measure(Trial& trial, const std::map<Key, double>& times, config::Recipe& recipe) {
    // Neighbours take some of a core too. Below this share a command mostly waits, and above the next it has threads.
    constexpr double least_busy = 0.6;
    constexpr double most_busy = 1.3;
    // Valgrind, which counts where the hardware will not, is some twenty times slower.
    constexpr double longest_to_count = 2;
    const double cpu = figure(times, "cpu_time");
    const double busy = cpu / figure(times, "time");
    const auto seen = fmt::format("The command writes no results. It takes {:.2g} s and keeps {:.1f} cores busy, so ",
                                  figure(times, "time"), busy);
    if (busy < least_busy || busy > most_busy) {
        recipe.measures = {Measure::wall_time};
        return seen + "its wall time is measured.";
    }
    if (cpu < longest_to_count && can_count(trial)) {
        recipe.measures = {Measure::instructions};
        return seen + "its instructions are counted. That has almost no noise, but misses changes in cache use.";
    }
    recipe.measures = {Measure::cpu_time};
    // A duet needs two builds side by side.
    recipe.duet = !text::contains(recipe.build, "install");
    return seen + (recipe.duet ? "its CPU time is measured, and two commits are compared in a duet."
                               : "its CPU time is measured.");
}

} // namespace

Tried try_recipe(config::Recipe recipe, const std::vector<Mapping>& mappings) {
    console::note("Trying the recipe on a copy of the working tree.");
    Trial trial(recipe, mappings);
    const bool may_be_plain =
        recipe.measures == std::set{Measure::results} && !text::contains(recipe.run, "REGRESS_OUTPUT");
    // The first run after a build is often slow.
    const auto times =
        may_be_plain ? trial.measure({Measure::wall_time, Measure::cpu_time}, 2) : std::map<Key, double>{};
    auto finding =
        may_be_plain && !trial.wrote_results
            ? choose_measure(trial, times, recipe)
            : fmt::format("One run gave {}.", text::count(trial.measure(recipe.measures, 1).size(), "figure"));
    trial.clean_up();
    return {std::move(recipe), std::move(finding)};
}

} // namespace regress::app
