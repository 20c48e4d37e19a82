#include "app/fill.h"

#include "app/adding.h"
#include "app/findings.h"
#include "app/measuring.h"
#include "git/working_tree.h"
#include "runner/this_machine.h"
#include "support/console.h"
#include "workspace/ownership.h"

#include <fmt/core.h>

namespace regress::app {
namespace {

/// The commits to measure, oldest first. Their times are the commits' own, made to rise, since a history is ordered by
/// time.
std::vector<RunInfo> choose(const FillRequest& request) {
    const auto& config = request.config;
    const git::Repository repository(config.recipe.repo);
    const auto tags = git::tags_by_commit(repository);
    std::vector<RunInfo> all;
    double time = 0;
    // Counting from the root gives a commit the same time whatever range it is measured in.
    const auto earlier = git::first_parents(repository, config.start);
    for (const auto& commit : std::span(earlier).first(earlier.size() - 1)) {
        time = std::max(time + 1, commit.time);
    }
    for (const auto& commit : repository.line(config.start, config.end)) {
        time = std::max(time + 1, repository.describe(commit).time);
        if (!request.only_tags || tags.contains(commit)) {
            all.push_back({.source = "regress run",
                           .format = "regress",
                           .commit = commit,
                           .branch = request.branch,
                           .version = tags.contains(commit) ? tags.at(commit) : "",
                           .time = time,
                           .environment = config.recipe.use_slurm ? Labels{} : runner::this_machine()});
        }
    }
    std::vector<RunInfo> chosen;
    for (std::size_t back = 0; back < all.size() && (request.last == 0 || chosen.size() < request.last); ++back) {
        if (back % request.every == 0 || back + 1 == all.size()) {
            chosen.push_back(all[all.size() - 1 - back]);
        }
    }
    if (chosen.empty()) {
        throw input_error("no commit in the range has a tag", "Run `git fetch --tags`, or leave out --tags.");
    }
    return {chosen.rbegin(), chosen.rend()};
}

void measure(const FillRequest& request, const std::vector<RunInfo>& wanted, store::Database& database,
             Filled& filled) {
    std::vector<bisect::Revision> revisions;
    for (const auto& info : wanted) {
        revisions.push_back(bisect::ends_of(request.config)[1]);
        revisions.back()[""] = info.commit;
    }
    workspace::WorkFolder folder(request.config, request.work);
    auto measurements = bisect::survey(folder, revisions, request.survey, [&](std::size_t done, std::size_t total) {
        const auto seconds = folder.records().times().total * static_cast<double>(total - done) /
                             static_cast<double>(std::max<std::size_t>(1, done));
        console::activity(fmt::format("measuring {}: visit {} of {}{}", text::count(wanted.size(), "commit"), done + 1,
                                      total, done == 0 ? "" : ", about " + format_duration(seconds) + " left"));
    });
    std::vector<Run> runs;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        if (!measurements[i].empty()) {
            runs.push_back({wanted[i], std::move(measurements[i])});
        } else {
            filled.broken[wanted[i].commit] = folder.records()
                                                  .failure_of(revisions[i])
                                                  .value_or(bisect::Records::Failure{"its runs gave no results"})
                                                  .cause;
        }
    }
    if (runs.empty() && filled.known == 0) {
        folder.require(revisions.back(), "the newest commit");
    }
    if (request.tonight && runs.empty()) {
        throw outside_error("tonight's run gave no results", "The logs are in " + request.work.folder.string());
    }
    if (request.tonight) {
        runs.back().info.time = now();
        name_tonight(runs, "");
    }
    filled.measured = runs.size();
    database.write([&] {
        RunAdder adder(database);
        for (auto& run : runs) {
            // A bad run of this commit stays as it is.
            run.info.identity = request.tonight ? "" : unused_identity(database, run);
            adder.add(std::move(run));
        }
    });
    workspace::mark_spent(request.work.folder);
}

/// Bisects each step in the range, even between neighbours, since that confirms it on runs in turn.
void refine(const FillRequest& request, const config::Settings& settings, Filled& filled) {
    const auto line = git::Repository(request.config.recipe.repo).line(request.config.start, request.config.end);
    const auto is_in_range = [&](const std::string& commit) { return std::ranges::find(line, commit) != line.end(); };
    const auto lock = workspace::claim_folder(request.work.folder);
    auto causes = detect({.db = request.db, .reading = {.branch = request.branch}}, settings).causes;
    std::ranges::reverse(causes);
    for (const auto& cause : causes) {
        if (cause.kind != Kind::step || cause.start_commit == cause.end_commit || !is_in_range(cause.start_commit) ||
            !is_in_range(cause.end_commit)) {
            continue;
        }
        BisectRequest bisection{
            config_for(cause, request.config.recipe), request.work, {.jobs = request.work.jobs, .settings = settings}};
        bisection.work.folder /= "refine-" + cause.start_commit.substr(0, 8) + "-" + cause.end_commit.substr(0, 8) +
                                 "-" + text::digest(text::join(bisection.config.tests, " ")).substr(0, 4);
        filled.bisections.push_back(bisect(bisection));
    }
}

} // namespace

std::string first_commit(const config::Bisection& config) {
    return git::first_parents(git::Repository(config.recipe.repo), config.end).front().id;
}

Filled fill(const FillRequest& request, const config::Settings& settings) {
    auto wanted = choose(request);
    auto database = open_history(request.db, store::Access::create, settings);
    std::set<std::string> stored;
    database.read([&] {
        for (const auto& run : HistorySource{.reading = {.branch = request.branch}}.branch(database).runs) {
            stored.insert(request.tonight ? "" : run.info.commit);
        }
    });
    Filled filled{.known = std::erase_if(wanted, [&](const RunInfo& info) { return stored.contains(info.commit); })};
    if (!wanted.empty()) {
        interruptible([&] { measure(request, wanted, database, filled); });
    }
    if (request.refine) {
        refine(request, settings, filled);
    }
    return filled;
}

} // namespace regress::app
