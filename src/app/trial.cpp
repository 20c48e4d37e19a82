#include "app/trial.h"

#include "app/measuring.h"
#include "app/unused_paths.h"
#include "git/working_tree.h"
#include "support/console.h"
#include "workspace/ownership.h"
#include "workspace/resolving.h"
#include "workspace/workbench.h"

#include <fmt/format.h>

#include <fstream>

namespace regress::app {
namespace {

using config::Measure;

/// One checkout, built once, for several ways of measuring.
class Trial {
public:
    Trial(const config::Recipe& recipe, const Mappings& mappings)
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
            const workspace::WorkFolder folder(work_);
            workspace::Workbench bench(config, folder, work_);
            work_.restart = false;
            const auto revision = bisect::ends_of(config)[1];
            bench.measure({.tasks = {std::vector(runs, revision)}});
            if (bench.records().good_runs(revision) == 0) {
                bench.fail(revision, "the working tree");
            }
            checkout = bench.command_for(revision, "trial", {}, {}).folder;
            for (const auto& run : bench.records().runs) {
                last_log_ = work_.folder / run.log;
                wrote_results |= fs::exists(workspace::output_beside(last_log_));
                for (const auto& [key, value] : run.results) {
                    lowest[key] = std::min(value, lowest.try_emplace(key, value).first->second);
                }
            }
        });
        return lowest;
    }

    /// Whether the recipe works on a clean checkout of HEAD, with these paths carried into it.
    bool works_at_head(const std::set<Measure>& measures, std::vector<std::string> carry) {
        config_.start = config_.end = "HEAD";
        config_.recipe.clean = true;
        config_.recipe.carry = std::move(carry);
        try {
            return !measure(measures, 1).empty();
        } catch (const Error&) {
            return false;
        }
    }

    void refuse_printed_results() const { workspace::refuse_printed_results(last_log_, work_.reading); }

    void clean_up() const { fs::remove_all(work_.folder); }

    bool wrote_results = false;
    fs::path checkout;

private:
    config::Bisection config_;
    workspace::WorkOptions work_;
    fs::path last_log_;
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
    trial.refuse_printed_results();
    // Neighbours take some of a core too. Below this share a command mostly waits, and above the next it has threads.
    constexpr double least_busy = 0.6;
    constexpr double most_busy = 1.3;
    // Valgrind, which counts where the hardware will not, is some fifty times slower.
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

/// The working tree has files that no commit has. If the recipe needs some, they must be carried into every checkout:
/// those that its commands name, or else all.
std::string carry_untracked(Trial& trial, config::Recipe& recipe) {
    // More than these are a folder of results or of build output.
    constexpr std::size_t most_carried = 20;
    auto all = git::untracked_files(git::Repository(recipe.repo));
    std::erase_if(all, [](const std::string& file) { return file == "regress.yaml" || file.starts_with(".github/"); });
    if (all.empty() || trial.works_at_head(recipe.measures, recipe.carry)) {
        return "";
    }
    // A program that was built from today's code would pass for every commit's.
    std::erase_if(all, [&](const std::string& file) {
        std::string start(limits::mebibyte, ' ');
        std::ifstream(recipe.repo / file).read(start.data(), std::ssize(start));
        return start.find('\0') != std::string::npos;
    });
    auto named = all;
    std::erase_if(named,
                  [&](const std::string& file) { return !text::contains(recipe.build + " " + recipe.run, file); });
    for (const auto& files : std::set{std::pair(named.size(), named), std::pair(all.size(), all)}) {
        auto carry = recipe.carry;
        carry.insert(carry.end(), files.second.begin(), files.second.end());
        if (files.first > 0 && files.first <= most_carried && trial.works_at_head(recipe.measures, carry)) {
            recipe.carry = carry;
            return fmt::format(" It needs what is not committed, so `carry` copies that into every checkout: {}. "
                               "Commit it for the workflow.",
                               text::printable(text::join(files.second, ", ")));
        }
    }
    return " It works only with what is not committed. Commit that, and list the benchmark's files under `carry` so "
           "that older commits get them.";
}

} // namespace

Tried try_recipe(config::Recipe recipe, const Mappings& mappings) {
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
    auto unused = unused_paths_of(recipe.repo, recipe, trial.checkout);
    finding += carry_untracked(trial, recipe);
    trial.clean_up();
    return {std::move(recipe), std::move(finding), std::move(unused)};
}

std::string likely_cause(std::string_view log) {
    const auto says = [words = text::lower(log)](std::initializer_list<std::string_view> phrases) {
        return std::ranges::any_of(phrases, [&](std::string_view phrase) { return text::contains(words, phrase); });
    };
    if (says({"no module named", ".h: no such file", ".hpp: no such file", ".h' file not found",
              "could not find a package", "cannot find -l", "error while loading shared libraries"})) {
        return "A library or module seems to be missing. Install it here or in --build, and give the workflows the "
               "same command with --install.";
    }
    if (says({": not found", "no such file or directory", "no rule to make target", "no makefile found", "cannot open",
              "can't open"})) {
        return "A program or a file seems to be missing. The commands start at the top of a fresh copy, which lacks "
               "all that git ignores, such as your "
               "own build and virtual environment. Let --build make what --run needs; a program of the project's is "
               "run as ./name.";
    }
    if (says({"permission denied"})) {
        return "A script may not be executable. Run `chmod +x` on it, or start it with `sh`.";
    }
    return says({"wrote nothing to $regress_output"})
               ? "The run worked, and gave no results. Have the harness write them to \"$REGRESS_OUTPUT\"."
               : "";
}

} // namespace regress::app
