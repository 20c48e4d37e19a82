#include "analysis/compare.h"

#include "common.h"
#include "git/repository.h"
#include "history_source.h"
#include "ingest/runs.h"
#include "report/figures.h"
#include "support/console.h"
#include "verdicts.h"

#include <algorithm>
#include <set>

namespace regress::cli {
namespace {

struct Options {
    Common common;
    Verdicts verdicts;
    HistorySource past;
    std::string base;
    std::string next;
};

Run load_side(const std::string& path, const ingest::Options& reading) {
    auto runs = accept(ingest::load_files(path, reading));
    std::set<std::string> commits;
    for (const auto& one : runs) {
        commits.insert(one.info.commit);
    }
    commits.erase("");
    if (commits.size() > 1) {
        console::warn(path + ": its " + text::count(commits.size(), "commit") +
                      " are taken as repeats of one; for a history, use `regress detect`");
    }
    auto run = ingest::merge(std::move(runs));
    run.info.source = path;
    return run;
}

/// Drops main's runs after the merge base. The last one left is the base to judge against.
void cut_at_merge_base(std::vector<store::StoredRun>& runs, const RunInfo& branch, const std::string& repo) {
    std::erase_if(
        runs, [&](const store::StoredRun& run) { return !branch.commit.empty() && run.info.commit == branch.commit; });
    if (!repo.empty()) {
        const git::Repository repository(repo);
        const auto tip = repository.resolve(branch.commit.empty() ? "HEAD" : branch.commit);
        const auto is_ancestor = [&](const store::StoredRun& run) {
            const auto id = run.info.commit.empty() ? std::nullopt : repository.find(run.info.commit);
            return id && repository.merge_base(repository.main_commit(*id), tip) == repository.main_commit(*id);
        };
        runs.erase(std::find_if(runs.rbegin(), runs.rend(), is_ancestor).base(), runs.end());
    }
    if (runs.empty()) {
        throw input_error("the history has no run at or before the merge base",
                          "Check out with `fetch-depth: 0`, and add main's results with `regress history add`.");
    }
}

Exit run(Options& options) {
    const auto settings = options.common.settings();
    auto& past = options.past;
    const auto reading = past.reading.options();
    if (options.next.empty() && past.db.empty()) {
        throw input_error("compare needs two results, or one and --db", "See `regress compare --help`.");
    }
    if (!options.next.empty()) {
        const auto base = load_side(options.base, reading);
        const auto next = load_side(options.next, reading);
        return options.verdicts.deliver(
            analysis::compare(base, next, settings, past.paths.empty() && past.db.empty() ? History{} : past.history()),
            options.common);
    }
    const auto next = load_side(options.base, past.reading.options_for_tonight());
    store::Database database(past.db, store::IfMissing::fail);
    auto runs = past.stored_runs(database);
    cut_at_merge_base(runs, next.info, past.repo);
    auto base = database.load(runs.back());
    base.info.source = report::run_name(base.info);
    return options.verdicts.deliver(analysis::compare(base, next, settings, database.history(runs)), options.common);
}

} // namespace

void add_compare(const Command& program) {
    const auto command =
        program.subcommand("compare", "Compare two results. Each side is a file, or a folder of repeated runs.",
                           "regress compare before.json after.json\nregress compare base/ new/ --fail-on "
                           "regressed\nregress compare branch.json --db history.db --repo .");
    auto& options = command.runs(run);
    command.option("base", options.base, "The results before; with --db and no second path, the branch's results",
                   Need::required);
    command.option("new", options.next, "The results after");
    command.option("--history", options.past.paths, "Earlier results to learn the noise from");
    command.option("--db", options.past.db, "A history database to learn the noise from, and to take the base from");
    command.option("--repo", options.past.repo, "The repository in which to find the merge base");
    options.verdicts.add_to(command);
    options.common.add_judging_to(command);
    options.past.reading.add_to(command);
}

} // namespace regress::cli
