#include "analysis/baseline.h"
#include "analysis/compare.h"
#include "analysis/versions.h"
#include "app/findings.h"
#include "app/history.h"
#include "report/figures.h"

#include <fmt/core.h>

namespace regress::app {
namespace {

using Runs = std::vector<StoredRun>;

/// The run that stands for a revision, last, after those that lead to it.
struct Past {
    Runs runs;
    std::string note;
};

Runs runs_up_to(const StoredRun& last, store::Database& database, HistorySource source) {
    source.reading.branch = last.info.branch.empty() ? source.reading.branch : last.info.branch;
    auto runs = source.branch(database).runs;
    runs.erase(std::ranges::find(runs, last.number, &StoredRun::number) + 1, runs.end());
    return runs;
}

/// A commit's own run, on any branch, or else that of its nearest ancestor.
Past past_of_commit(const std::string& name, const git::Repository& repository, store::Database& database,
                    const HistorySource& source) {
    const auto tip = repository.main_commit(repository.resolve(name));
    const auto commit_of = [&](const StoredRun& run) {
        const auto id = run.bad || run.info.commit.empty() ? std::nullopt : repository.find(run.info.commit);
        return id ? repository.main_commit(*id) : "";
    };
    const auto usual = source.branch(database).runs;
    for (const auto& runs : {usual, store::runs(database)}) {
        const auto own =
            std::find_if(runs.rbegin(), runs.rend(), [&](const StoredRun& run) { return commit_of(run) == tip; });
        if (own != runs.rend()) {
            return {runs_up_to(*own, database, source)};
        }
    }
    for (auto run = usual.rbegin(); run != usual.rend(); ++run) {
        if (const auto commit = commit_of(*run); !commit.empty() && repository.merge_base(commit, tip) == commit) {
            return {runs_up_to(*run, database, source),
                    fmt::format("{} has no run. It is judged by that of {}, which lacks {} of it.", name,
                                commit.substr(0, 10), text::count(repository.between(commit, tip).size(), "commit"))};
        }
    }
    throw input_error(fmt::format("the history has no run at or before '{}'", name),
                      "`regress run` measures past commits.");
}

Past past_of(const std::string& name, store::Database& database, const HistorySource& source) {
    if (const auto repository = repository_here(source.repo); repository && repository->find(name)) {
        return past_of_commit(name, *repository, database, source);
    }
    auto runs = store::runs(database);
    std::erase_if(runs, [&](const StoredRun& run) { return run.info.branch != name; });
    try {
        runs = runs.empty() ? find_runs(database, {name}, Breadth::one_commit_or_id, source.repo) : runs;
    } catch (const Error& error) {
        throw input_error(fmt::format("'{}' is no file, and {}", name, error.what()),
                          error.hint() + " For a tag or a branch, pass --repo.");
    }
    std::erase_if(runs, [](const StoredRun& run) { return run.bad.has_value(); });
    if (runs.empty()) {
        throw input_error(fmt::format("every run of '{}' is marked bad", name));
    }
    return {runs_up_to(runs.back(), database, source)};
}

std::string title_of(const std::string& name, const RunInfo& run) {
    const auto commit = run.commit.substr(0, 10);
    return commit.empty() || run.commit.starts_with(name) ? name : fmt::format("{} ({})", name, commit);
}

} // namespace

ComparisonReport compare_revisions(const std::string& base, const std::string& next, const HistorySource& source,
                                   const config::Settings& settings) {
    std::array<Past, 2> pasts;
    History history;
    bool is_backwards = false;
    auto database = open_history(source.db, store::Access::read, settings);
    database.read([&] {
        pasts = {past_of(base, database, source), past_of(next, database, source)};
        const auto holds = [](const Runs& runs, const StoredRun& run) {
            return std::ranges::count(runs, run.number, &StoredRun::number) > 0;
        };
        if (pasts[0].runs.back().number == pasts[1].runs.back().number) {
            throw input_error(fmt::format("'{}' and '{}' come to the same run of the history, {}", base, next,
                                          report::run_name(pasts[0].runs.back().info)),
                              "`regress run` measures a commit, and `regress ab` compares two.");
        }
        is_backwards = holds(pasts[0].runs, pasts[1].runs.back());
        const auto& earlier = pasts[is_backwards ? 1 : 0].runs;
        auto runs = earlier;
        std::ranges::copy_if(pasts[is_backwards ? 0 : 1].runs, std::back_inserter(runs),
                             [&](const StoredRun& run) { return !holds(earlier, run); });
        history = store::history(database, runs);
    });
    auto levels = analysis::levels_between(analysis::join_versions(std::move(history)),
                                           pasts[is_backwards ? 1 : 0].runs.size() - 1, settings);
    auto& before = levels[is_backwards ? 1 : 0].run;
    auto& after = levels[is_backwards ? 0 : 1].run;
    before.info.source = title_of(base, before.info);
    after.info.source = title_of(next, after.info);
    auto findings = analysis::compare(before, after, settings, levels[1].history, analysis::usual_certainty,
                                      analysis::BaseTrials::runs);
    findings.notes.insert(findings.notes.begin(), {pasts[0].note, pasts[1].note, levels[0].note});
    std::erase(findings.notes, "");
    return findings;
}

} // namespace regress::app
