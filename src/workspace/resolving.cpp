#include "workspace/resolving.h"

#include "git/repository.h"
#include "ingest/clean_text.h"
#include "runner/process.h"
#include "support/text.h"
#include "workspace/workbench.h"

#include <fmt/format.h>

namespace regress::workspace {
namespace {

using config::Measure;
using config::Runner;

void check_recipe(config::Recipe& recipe, std::size_t jobs) {
    if (recipe.run.empty()) {
        throw input_error("there is no command to run", "Pass --run, or set `run` in the config or in regress.yaml.");
    }
    if (recipe.duet && recipe.runner != Runner::local) {
        throw input_error("a duet runs on this machine, and not through Slurm or in a farm",
                          "Drop `duet` or `runner`.");
    }
    if (recipe.duet && recipe.measures.contains(Measure::wall_time)) {
        throw input_error("a duet's two sides share a core, so their wall times mean nothing",
                          "Use `--measure cpu-time`.");
    }
    if (recipe.runner == Runner::remote &&
        !std::ranges::includes(std::set{Measure::results, Measure::failure}, recipe.measures)) {
        throw input_error("with `runner: remote`, the command only waits, so what it uses means nothing",
                          "Let it write the job's results to $REGRESS_OUTPUT, and drop `measure`.");
    }
    recipe.keep_builds |= recipe.duet || (recipe.runner == Runner::remote && !recipe.builds());
    if ((jobs > 1 || recipe.runner == Runner::slurm) && !recipe.keep_builds) {
        throw input_error("--jobs and `runner: slurm` need a checkout for each commit",
                          "Set `keep_builds: true`, if the build stays inside its checkout.");
    }
    for (const auto& pin : recipe.pins) {
        if (recipe.repositories.contains(pin.first) || recipe.dependencies.contains(pin.first)) {
            throw input_error(
                fmt::format("'{}' is under `pins`, and under `repositories` or `dependencies` too", pin.first),
                "Only one of them can say which commit to check out.");
        }
        static_cast<void>(git::Repository(pin.second.path));
    }
}

void check_values(const std::vector<std::string>& values) {
    if (values.size() == 1) {
        throw input_error("there is only one value", "Give two or more, with commas between them.");
    }
    std::set<std::string> seen;
    for (const auto& value : values) {
        if (!seen.insert(value).second) {
            throw input_error(fmt::format("the value '{}' is given twice", value));
        }
    }
}

/// What the recipe's `list` prints.
std::string listing_of(const config::Prebuilt& prebuilt) {
    const TemporaryFolder scratch;
    const auto& folder = scratch.path();
    const auto finished =
        runner::run_process({fmt::format("exec >{}\n{}", text::shell_word((folder / "list").string()), prebuilt.list),
                             prebuilt.folder,
                             {},
                             folder / "log"});
    if (finished.ending != runner::Ending::ok) {
        throw outside_error("the `list` of prebuilt commits " + finished.cause,
                            read_tail(folder / "log", log_lines_shown));
    }
    auto lines = read_file(folder / "list");
    ingest::clean_text(lines);
    return lines;
}

/// The list may well reach beyond the clone. Of two lines for one commit, the first counts.
Labels prebuilt_commits(const config::Prebuilt& prebuilt, const git::Repository& repository) {
    const auto lines = listing_of(prebuilt);
    Labels commits;
    for (auto line : text::split(lines, '\n')) {
        line = text::trim(line);
        const auto word = line.substr(0, line.find_first_of(" \t"));
        try {
            if (const auto commit = word.empty() ? std::nullopt : repository.find(std::string(word))) {
                commits.emplace(repository.main_commit(*commit), text::trim(line.substr(word.size())));
            }
        } catch (const Error&) {
            continue; // a nightly branch's commit that was cut from one that the clone lacks
        }
    }
    if (commits.empty()) {
        throw input_error(
            fmt::format("the `list` of prebuilt commits names none that {} has", repository.path().string()),
            fmt::format("Each line starts with a commit; the first is '{}'. The clone may need `git fetch`.",
                        text::printable(text::shorten(text::split(lines, '\n').front(), 80))));
    }
    return commits;
}

} // namespace

config::Bisection resolved(config::Bisection config, std::size_t jobs) {
    auto& recipe = config.recipe;
    if (!config.values.empty()) {
        check_values(config.values);
        config.start = config.end = config.end.empty() ? "HEAD" : config.end;
    }
    if (config.start.empty() || config.end.empty()) {
        throw input_error("there is no range to search",
                          "Give `start` and `end` in the config, two revisions, or --values.");
    }
    check_recipe(recipe, jobs);
    recipe.repo = recipe.repo.empty() ? fs::current_path() : recipe.repo;
    const git::Repository repository(recipe.repo);
    config.start = repository.main_commit(repository.resolve(config.start));
    config.end = repository.main_commit(repository.resolve(config.end));
    // A ranking is only a hint, so a commit that the clone lacks is passed over.
    for (const auto& [name, score] : std::exchange(config.suspects, {})) {
        if (const auto commit = repository.find(name)) {
            config.suspects[*commit] = score;
        }
    }
    for (auto& [name, other] : recipe.repositories) {
        if (other.path.empty()) {
            throw input_error(fmt::format("the repository '{}' has no path", name),
                              "Give it under `repositories` in regress.yaml.");
        }
        const git::Repository source(other.path);
        other.start = source.resolve(other.start.empty() ? "HEAD" : other.start);
        other.end = other.end.empty() ? other.start : source.resolve(other.end);
    }
    if (!recipe.prebuilt.list.empty()) {
        config.prebuilt = prebuilt_commits(recipe.prebuilt, repository);
    }
    return config;
}

} // namespace regress::workspace
