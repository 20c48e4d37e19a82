#include "app/findings.h"

#include "analysis/baseline.h"
#include "analysis/compare.h"
#include "analysis/history.h"
#include "git/repository.h"
#include "ingest/lineage.h"
#include "ingest/runs.h"
#include "report/figures.h"
#include "support/console.h"

namespace regress::app {
namespace {

Run load_side(const std::string& path, const ingest::Options& reading) {
    auto results = ingest::load_files(path, reading);
    auto runs = std::exchange(results.runs, {});
    std::set<std::string> commits;
    for (const auto& one : runs) {
        commits.insert(one.info.commit);
    }
    commits.erase("");
    if (commits.size() > 1) {
        console::warn(path + ": its " + text::count(commits.size(), "commit") +
                      " are taken as repeats of one; for a history, use `regress detect`");
    }
    results.runs = ingest::only(merge(std::move(runs)));
    auto run = std::move(accept(std::move(results), reading).front());
    run.info.source = path;
    return run;
}

/// Gives a run's results the keys of the history's series that they continue.
void continue_history(Run& run, const History& history) {
    std::array<Run, 2> both{Run{}, std::move(run)};
    for (const auto& series : history.series) {
        const auto values = analysis::values_of(series);
        both[0].measurements.push_back(
            {series.key, values.empty() ? 0 : values.back(), {}, values.empty() ? Status::failed : Status::ok});
    }
    ingest::join_series(both, ingest::Leeway::location);
    run = std::move(both[1]);
}

std::vector<Key> keys_of(std::span<const Run> runs) {
    std::vector<Key> keys;
    for (const auto& run : runs) {
        std::ranges::transform(run.measurements, std::back_inserter(keys), &Measurement::key);
    }
    return keys;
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

} // namespace

ComparisonReport compare(const std::string& base, const std::string& next, const HistorySource& past,
                         const config::Settings& settings) {
    std::array sides{load_side(base, past.reading), load_side(next, past.reading)};
    const auto history = past.paths.empty() && past.db.empty() ? History{} : past.history();
    warn_of_idle_rules(settings, keys_of(sides));
    continue_history(sides[0], history);
    ingest::join_series(sides, ingest::Leeway::anything);
    return analysis::compare(sides[0], sides[1], settings, history);
}

ComparisonReport compare_with_history(const std::string& next, const ingest::Options& reading,
                                      const HistorySource& past, const config::Settings& settings) {
    auto after = load_side(next, reading);
    warn_of_idle_rules(settings, keys_of({&after, 1}));
    History history;
    auto database = open_history(past.db, store::Access::read, settings);
    database.read([&] {
        auto runs = past.branch(database).runs;
        cut_at_merge_base(runs, after.info, past.repo);
        history = store::history(database, runs);
    });
    continue_history(after, history);
    auto base = analysis::baseline_for(history, after, settings);
    base.run.info.source = report::run_name(base.run.info);
    auto findings = analysis::compare(base.run, after, settings, base.history, analysis::usual_certainty,
                                      analysis::BaseTrials::runs);
    findings.notes.insert(findings.notes.begin(), base.note);
    return findings;
}

} // namespace regress::app
