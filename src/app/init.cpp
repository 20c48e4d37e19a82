#include "app/init.h"

#include "app/harnesses.h"
#include "app/trial.h"
#include "app/unused_paths.h"
#include "config/bisection.h"
#include "git/repository.h"
#include "support/console.h"
#include "support/text.h"
#include "workflow.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::app {
namespace {

using config::Measure;

constexpr const char* settings_name = "regress.yaml";
constexpr const char* nightly_name = ".github/workflows/benchmarks.yml";
// GitHub disables the whole file of a schedule in an idle repository, so the gate has its own.
constexpr const char* gate_name = ".github/workflows/benchmarks-pull-request.yml";
constexpr const char* comment_name = ".github/workflows/benchmarks-comment.yml";
constexpr const char* action_placeholder = "OWNER/regress@main";

constexpr const char* settings_template = R"(# Settings for regress. Every key is optional.

# How to build and measure a commit. `run` may write results to $REGRESS_OUTPUT, in any format that
# `regress show` reads; otherwise `measure` says what to take from the command itself.
repo: .
{}
min_effect: 1          # percent: the smallest change worth a signal

github:
  issues: regressions  # improvements and changes of environment are only listed in the job's summary
  wait_for_bisection: 36 h  # an issue opens with its culprit, or after this long; a failure's opens at once

# A pull request that changes only these is not measured.
unused_paths: [{}]

benchmarks:{}
  # - match: "*render*"
  #   budget: 16 ms
  #   owners: [my-org/graphics]
  #   paths: [src/render/]
)";

// A small program's memory moves by a few percent with where its pages happen to lie.
constexpr const char* memory_rule = R"(
  - match: run
    metric: peak_memory
    min_effect: 10)";

std::string settings_for(const config::Settings& settings) {
    const auto& recipe = settings.recipe;
    auto own = recipe;
    own.repo.clear();
    return fmt::format(settings_template,
                       recipe.run.empty() ? "# build: make\n# run: ./bench\n" : config::recipe_yaml(own),
                       settings.unused_paths.empty() ? "" : "\"" + text::join(settings.unused_paths, "\", \"") + "\"",
                       recipe.measures.contains(Measure::peak_memory) ? memory_rule : "");
}

std::string workflow_for(std::string_view pattern, const config::Recipe& recipe, std::vector<std::string> packages,
                         const InitRequest& request) {
    if (recipe.measures.contains(Measure::instructions)) {
        packages.emplace_back("valgrind");
    }
    for (const auto word : text::words(recipe.run)) {
        if (word == "hyperfine") {
            packages.emplace_back(word);
        } else if (word == "pytest" && !text::contains(recipe.run, "venv/")) {
            packages.emplace_back("python3-pytest python3-pytest-benchmark");
        }
    }
    const std::string place = "      # Install here what the benchmarks need.\n";
    auto steps = place;
    if (!packages.empty()) {
        steps += fmt::format("      - run: sudo apt-get update -q && sudo apt-get install -qy {}\n",
                             text::join(packages, " "));
    }
    if (!request.install.empty()) {
        steps += fmt::format("      - run: |\n          {}\n",
                             text::replace_all(text::trim(request.install), "\n", "\n          "));
    }
    auto workflow = text::replace_all(text::trim(pattern), action_placeholder,
                                      request.action.empty() ? action_placeholder : request.action);
    if (const std::string job = "\n  pull-request:\n"; !request.start_label.empty()) {
        workflow = text::replace_all(
            workflow, job,
            fmt::format("{}    # Without the label the job is skipped, which a required check takes for a pass.\n"
                        "    if: >-\n      contains(github.event.pull_request.labels.*.name, '{}')\n",
                        job, text::replace_all(request.start_label, "'", "''")));
    }
    return text::replace_all(workflow, place, steps) + "\n";
}

/// A file that `init` wrote while it had no recipe holds nothing of anyone's.
bool is_free(const fs::path& file, const std::string& blank) {
    return !fs::exists(file) || read_file(file) == blank;
}

/// A workflow's words, without its comments.
std::vector<std::string> words_in(const fs::path& workflow) {
    const auto content = read_file(workflow);
    std::vector<std::string> words;
    for (const auto line : text::split(content, '\n')) {
        for (const auto word : text::words(line.substr(0, line.find('#')))) {
            words.emplace_back(word);
        }
    }
    return words;
}

struct Gate {
    std::string name;
    bool is_scheduled = false;
};

/// Another workflow of the project that runs `regress ab` on pull requests, by itself or through the action.
std::optional<Gate> other_gate(const fs::path& root) {
    const auto starts_ab = [](std::string_view before, std::string_view word) {
        return text::is_one_of(word, {"ab", "'ab", "\"ab"}) &&
               (before.ends_with("regress") || text::is_one_of(before, {"args:", ">", ">-", "|", "|-"}));
    };
    const auto own = root / gate_name;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(own.parent_path(), missing)) {
        const auto& file = entry.path();
        if (file == own || !entry.is_regular_file() || !text::is_one_of(file.extension().string(), {".yml", ".yaml"})) {
            continue;
        }
        const auto words = words_in(file);
        if (text::contains(text::join(words, " "), "pull_request") &&
            std::ranges::adjacent_find(words, starts_ab) != words.end()) {
            return Gate{.name = ".github/workflows/" + file.filename().string(),
                        .is_scheduled = text::has_any(words, {"schedule:"})};
        }
    }
    return std::nullopt;
}

Error failed_trial(const Error& error, const std::optional<Harness>& harness, const config::Recipe& recipe) {
    const auto cause = likely_cause(error.what() + error.hint());
    const auto hint = std::string(text::trim(error.hint())) + (cause.empty() ? "" : "\n" + cause);
    if (!harness) {
        return {error.exit(), error.what(), hint + "\nNothing was written. To write it all the same, pass --no-trial."};
    }
    return {
        error.exit(),
        fmt::format("the recipe for {}, guessed from {}, failed: {}", harness->name, harness->evidence, error.what()),
        fmt::format("build: {}\nrun: {}\n{}\nNothing was written. Give your own commands with --build and --run, "
                    "or pass --no-trial to write these.",
                    recipe.build, recipe.run, hint)};
}

/// Chooses what to measure and what to pass over, by a trial if there can be one.
void complete_settings(config::Settings& settings, const InitRequest& request, const std::optional<Harness>& harness,
                       std::vector<std::string>& lines) {
    const fs::path root = request.folder;
    auto& recipe = settings.recipe;
    bool is_known = text::contains(recipe.run, "REGRESS_OUTPUT");
    settings.unused_paths = unused_paths_of(root, recipe, {});
    if (!request.no_trial && (!fs::exists(root / ".git") || !git::Repository(root).find("HEAD"))) {
        console::warn("the recipe was not tried, as this is not the top of a git repository with a commit");
    } else if (!request.no_trial) {
        recipe.repo = fs::absolute(root);
        try {
            auto tried = try_recipe(recipe, settings.mappings);
            recipe = std::move(tried.recipe);
            settings.unused_paths = std::move(tried.unused_paths);
            lines.push_back(std::move(tried.finding));
            is_known = true;
        } catch (const Error& error) {
            throw failed_trial(error, harness, recipe);
        }
    }
    // A recipe that says nothing of what to measure times a command that writes no results.
    if (is_known && !request.is_measure_given) {
        recipe.measures.insert(Measure::peak_memory);
    }
}

} // namespace

std::vector<std::string> init(const InitRequest& request) {
    const fs::path root = request.folder;
    if (!fs::is_directory(root)) {
        throw input_error(root.string() + ": is not a folder");
    }
    if (!request.action.empty() &&
        (text::words(request.action).size() != 1 || !text::matches("?*/?*@?*", request.action))) {
        throw input_error("--action cannot be '" + request.action + "'", "Write it as my-org/regress@v0.1.0.");
    }
    if (const auto& label = request.start_label; label != text::printable(label) || text::contains(label, "${{")) {
        throw input_error("--start-label cannot be '" + text::printable(label) + "'",
                          "Give a label's name, on one line.");
    }
    std::vector<std::string> lines;
    const bool owns_settings = is_free(root / settings_name, settings_for({}));
    auto settings = owns_settings ? config::Settings{.recipe = request.recipe}
                                  : config::read_settings(config::Yaml::load(root / settings_name));
    auto& recipe = settings.recipe;
    if (!owns_settings && !(request.recipe.run + request.recipe.build).empty()) {
        console::warn("--build and --run are not used, since regress.yaml is there already");
    }
    const auto harness = owns_settings && recipe.run.empty() ? find_harness(root) : std::nullopt;
    if (harness) {
        lines.push_back(fmt::format("Found {} in {}.", harness->name, harness->evidence));
        recipe.build = recipe.build.empty() ? harness->build : recipe.build;
        recipe.run = harness->run;
    }
    if (owns_settings && !recipe.run.empty()) {
        complete_settings(settings, request, harness, lines);
    }
    const auto put = [&](const char* name, const std::string& content, const std::string& blank) {
        const bool writes = is_free(root / name, blank) && (!fs::exists(root / name) || content != blank);
        if (writes) {
            write_file(root / name, content);
        }
        lines.push_back(fmt::format("{} {}", writes ? "Wrote" : "Kept your", name));
        return writes;
    };
    const auto packages = harness && !recipe.run.empty() ? harness->packages : std::vector<std::string>{};
    const auto put_workflow = [&](const char* name, std::string_view pattern) {
        const auto blank = workflow_for(pattern, {}, {}, {});
        return put(name, workflow_for(pattern, recipe, packages, request),
                   is_free(root / name, blank) ? blank : workflow_for(pattern, {}, {}, {.action = request.action}));
    };
    bool wrote_workflow = put_workflow(nightly_name, nightly_template);
    if (const auto gate = other_gate(root)) {
        lines.push_back(fmt::format("Wrote no gate for pull requests, as {} has one.", gate->name));
        if (gate->is_scheduled) {
            console::warn(
                fmt::format("{} also has a schedule, so in a public repository GitHub disables its gate after "
                            "60 idle days. Remove its pull_request trigger and job, and run `regress init` again.",
                            gate->name));
        }
    } else {
        wrote_workflow |= put_workflow(gate_name, gate_template);
        if (text::contains(read_file(root / gate_name), fs::path(comment_name).filename().string())) {
            wrote_workflow |= put_workflow(comment_name, comment_template);
        }
    }
    put(settings_name, settings_for(settings), settings_for({}));
    if (recipe.run.empty()) {
        lines.emplace_back("There is no benchmark to run yet. Name one with `regress init --build COMMAND --run "
                           "COMMAND`, or in regress.yaml.");
    }
    if (wrote_workflow && request.action.empty()) {
        lines.emplace_back("In the workflows, replace OWNER with the account that hosts your copy of regress.");
    }
    return lines;
}

} // namespace regress::app
