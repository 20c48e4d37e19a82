#include "app/fill.h"

#include "app/adding.h"
#include "app/findings.h"
#include "app/measuring.h"
#include "git/refs.h"
#include "git/working_tree.h"
#include "model/conditions.h"
#include "runner/this_machine.h"
#include "support/console.h"
#include "workspace/causes.h"
#include "workspace/ownership.h"
#include "workspace/workbench.h"

#include <fmt/format.h>

namespace regress::app {
namespace {

constexpr const char* built_source = "regress run";
constexpr const char* prebuilt_source = "regress run, prebuilt";

/// Releases are often tagged on a branch that is merged later, or never.
std::vector<std::string> tagged_commits(const git::Repository& repository, const config::Bisection& config,
                                        const Labels& tags) {
    auto commits = repository.between(config.start, config.end);
    commits.push_back(config.start);
    std::erase_if(commits, [&](const std::string& commit) { return !tags.contains(commit); });
    std::vector<std::string> aside;
    for (const auto& [commit, tag] : tags) {
        const auto fork = std::ranges::count(commits, commit) > 0
                              ? commit
                              : repository.merge_base(commit, config.end).value_or(commit);
        if (fork != commit && fork != config.end && repository.merge_base(config.start, fork) == config.start) {
            aside.push_back(tag);
        }
    }
    if (!aside.empty()) {
        std::ranges::sort(aside, text::natural_less);
        console::warn(fmt::format("left out, as they are on branches that the range's end has not merged: {} ({})",
                                  text::count(aside.size(), "tag"),
                                  text::printable(text::shorten(text::join(aside, ", "), 200))));
    }
    return commits;
}

/// A history is made of prebuilt commits if there are any, and never of both sorts.
void keep_prebuilt(std::vector<std::string>& commits, const config::Bisection& config) {
    const auto needs_build = [&](const std::string& commit) { return !config.prebuilt.contains(commit); };
    if (std::ranges::all_of(commits, needs_build)) {
        workspace::require_buildable(bisect::ends_of(config), config);
    } else if (const auto others = std::erase_if(commits, needs_build); others > 0) {
        console::note(fmt::format("Left out, as they are not prebuilt: {}.", text::count(others, "commit")));
    }
}

/// The commits to measure, oldest first. A commit has the same time whatever range it is measured in, and a later one
/// than its parents, since a history is ordered by time.
std::vector<RunInfo> choose(const FillRequest& request) {
    const auto& config = request.config;
    const git::Repository repository(config.recipe.repo);
    const auto tags = git::tags_by_commit(repository);
    auto commits = repository.line(config.start, config.end);
    commits = request.only_tags ? tagged_commits(repository, config, tags) : commits;
    keep_prebuilt(commits, config);
    const std::set wanted(commits.begin(), commits.end());
    std::vector<RunInfo> all;
    for (const auto& [commit, time] : git::ancestors(repository, config.end)) {
        if (wanted.contains(commit)) {
            all.push_back(
                {.source = config.prebuilt.contains(commit) ? prebuilt_source : built_source,
                 .format = "regress",
                 .commit = commit,
                 .branch = request.branch,
                 .version = tags.contains(commit) ? tags.at(commit) : "",
                 .time = time,
                 .environment = config.recipe.runner == config::Runner::local ? runner::this_machine() : Labels{}});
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
    chosen.front().environment.insert(request.environment.begin(), request.environment.end());
    return {chosen.rbegin(), chosen.rend()};
}

Revision revision_at(const std::string& commit, const config::Bisection& config) {
    auto revision = bisect::ends_of(config)[1];
    revision.prebuilt.reset();
    revision.commit = commit;
    return config.prebuilt.contains(commit) ? bisect::prebuilt_at(revision, commit, config) : revision;
}

/// Their figures get series of their own, so that no step appears where a history goes over to builds from source.
void mark_prebuilt(std::vector<Measurement>& measurements) {
    for (auto& measurement : measurements) {
        auto key = *measurement.key;
        key.dimensions["build"] = "prebuilt";
        measurement.key = intern(std::move(key));
    }
}

/// Adds the GPU, the driver and the conditions of the runs that gave a commit's figures.
void add_environment_of_runs(RunInfo& info, const bisect::Records& records, const Revision& revision) {
    std::vector<Labels> environments;
    for (const auto& run : records.runs) {
        if (run.revision == revision && !run.results.empty()) {
            environments.push_back(run.environment);
            info.environment.insert(run.environment.begin(), run.environment.end());
        }
    }
    pool_conditions(info.environment, environments);
}

void measure(const FillRequest& request, const config::Settings& settings, workspace::Workbench& bench,
             const std::vector<RunInfo>& wanted, const Revision& reference, store::Database& database, Filled& filled) {
    const auto& records = bench.records();
    std::vector<Revision> revisions(wanted.size());
    std::ranges::transform(wanted, revisions.begin(),
                           [&](const RunInfo& info) { return revision_at(info.commit, request.config); });
    auto options = request.survey;
    options.stops_early = filled.known == 0;
    options.settings = settings;
    auto measurements = bisect::survey(bench, revisions, reference, options, [&](std::size_t done, std::size_t total) {
        const auto seconds =
            records.seconds() * static_cast<double>(total - done) / static_cast<double>(std::max<std::size_t>(1, done));
        console::activity(fmt::format("measuring {}: visit {} of {}{}", text::count(wanted.size(), "commit"), done + 1,
                                      total, done == 0 ? "" : ", about " + format_duration(seconds) + " left"));
    });
    std::vector<Run> runs;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        if (revisions[i].prebuilt.has_value()) {
            mark_prebuilt(measurements[i]);
        }
        if (!measurements[i].empty()) {
            runs.push_back({wanted[i], std::move(measurements[i])});
            add_environment_of_runs(runs.back().info, records, revisions[i]);
        } else {
            const auto failure = records.last_failure(revisions[i]);
            filled.broken[wanted[i].commit] = failure.cause;
            filled.tags[wanted[i].commit] = wanted[i].version;
            filled.logs[wanted[i].commit] = failure.log.empty() ? "" : (request.work.folder / failure.log).string();
        }
    }
    if (runs.empty() && filled.known == 0) {
        bench.fail(revisions.back(), "the newest commit");
    }
    if (request.tonight) {
        runs.back().info.time = now();
        name_tonight(runs, "");
    }
    filled.measured = runs.size();
    database.write([&] {
        for (auto& run : runs) {
            // A bad run of this commit stays as it is.
            run.info.identity = request.tonight ? "" : unused_identity(database, run);
            add_run(database, std::move(run));
        }
    });
    workspace::mark_spent(request.work.folder);
}

/// Bisects each step in the range, even between neighbours, since that confirms it on runs in turn.
void refine(const FillRequest& request, const config::Settings& settings, Filled& filled) {
    auto line = git::Repository(request.config.recipe.repo).between(request.config.start, request.config.end);
    line.push_back(request.config.start);
    const auto is_in_range = [&](const std::string& commit) { return std::ranges::find(line, commit) != line.end(); };
    const auto lock = workspace::claim_folder(request.work.folder);
    auto causes = detect({.db = request.db, .reading = {.branch = request.branch}}, settings).causes;
    std::ranges::reverse(causes);
    for (const auto& cause : causes) {
        if (cause.kind != Kind::step || cause.start_commit == cause.end_commit || !is_in_range(cause.start_commit) ||
            !is_in_range(cause.end_commit)) {
            continue;
        }
        BisectRequest bisection{config::bisection_for(cause, request.config.recipe),
                                request.work,
                                {.jobs = request.work.jobs, .settings = settings}};
        bisection.config.recipe.repositories = request.config.recipe.repositories;
        bisection.config.prebuilt = request.config.prebuilt;
        bisection.work.folder /= "refine-" + cause.start_commit.substr(0, 8) + "-" + cause.end_commit.substr(0, 8) +
                                 "-" + text::digest(text::join(bisection.config.tests, " ")).substr(0, 4);
        filled.bisections.push_back(bisect(bisection));
    }
}

} // namespace

std::string first_commit(const config::Bisection& config) {
    return git::Repository(config.recipe.repo).root_of(config.end);
}

Filled fill(const FillRequest& request, const config::Settings& settings) {
    auto wanted = choose(request);
    const Sides ends{revision_at(wanted.front().commit, request.config),
                     revision_at(wanted.back().commit, request.config)};
    auto database = open_history(request.db, store::Access::create, settings);
    std::set<std::string> stored;
    database.read([&] {
        for (const auto& run : HistorySource{.reading = {.branch = request.branch}}.branch(database).runs) {
            const bool is_other_sort = run.info.source != wanted[0].source &&
                                       text::is_one_of(run.info.source, {built_source, prebuilt_source});
            stored.insert(request.tonight || is_other_sort ? "" : run.info.commit);
        }
    });
    Filled filled{.known = std::erase_if(wanted, [&](const RunInfo& info) { return stored.contains(info.commit); })};
    if (!wanted.empty()) {
        interruptible([&] {
            workspace::work_in(request.work, request.config, ends, [&](workspace::Workbench& bench) {
                measure(request, settings, bench, wanted, ends[1], database, filled);
            });
        });
    }
    if (request.refine) {
        refine(request, settings, filled);
    }
    return filled;
}

} // namespace regress::app
