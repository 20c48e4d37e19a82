#include "analysis/verdicts/releases.h"
#include "app/findings.h"
#include "app/history.h"
#include "git/working_tree.h"
#include "report/figures.h"

#include <fmt/format.h>

namespace regress::app {
namespace {

using Runs = std::vector<StoredRun>;

/// The runs around the one that stands for a revision.
struct Past {
    Runs runs;  ///< those that lead to it, and itself last
    Runs later; ///< of its branch
    std::string note;
};

Past past_of_run(const StoredRun& last, store::Database& database, HistorySource source) {
    source.reading.branch = last.info.branch.empty() ? source.reading.branch : last.info.branch;
    const auto runs = source.branch(database).runs;
    const auto end = std::ranges::find(runs, last.number, &StoredRun::number) + 1;
    return {{runs.begin(), end}, {end, runs.end()}};
}

/// The past of a commit's nearest ancestor with a run, on any branch. A history may hold commits of branches that were
/// merged only later, and those are left out.
Past past_of_commit(const std::string& name, const git::Repository& repository, store::Database& database,
                    const HistorySource& source) {
    const auto tip = repository.main_commit(repository.resolve(name));
    std::map<std::string, std::size_t> ranks;
    for (const auto& ancestor : git::ancestors(repository, tip)) {
        ranks.emplace(ancestor.id, ranks.size());
    }
    const auto commit_of = [&](const StoredRun& run) {
        const auto id = run.info.commit.empty() ? std::nullopt : repository.find(run.info.commit);
        return id ? repository.main_commit(*id) : "";
    };
    // Of one commit's runs, the last of the usual branch.
    auto runs = store::runs(database);
    std::ranges::copy(source.branch(database).runs, std::back_inserter(runs));
    const StoredRun* nearest = nullptr;
    std::string commit;
    for (const auto& run : runs) {
        if (const auto own = commit_of(run);
            !run.bad && ranks.contains(own) && (nearest == nullptr || ranks.at(own) >= ranks.at(commit))) {
            nearest = &run;
            commit = own;
        }
    }
    if (nearest == nullptr) {
        throw input_error(fmt::format("the history has no run at or before '{}'", name),
                          "`regress run` measures past commits. A shallow clone needs `git fetch --unshallow`.");
    }
    auto past = past_of_run(*nearest, database, source);
    std::erase_if(past.runs, [&](const StoredRun& run) {
        const auto own = commit_of(run);
        return !own.empty() && !ranks.contains(own);
    });
    if (commit != tip) {
        past.note = fmt::format("{} has no run. It is judged by that of {}, which lacks {} of it.", name,
                                commit.substr(0, 10), text::count(repository.between(commit, tip).size(), "commit"));
    }
    return past;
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
    return past_of_run(runs.back(), database, source);
}

std::string title_of(const std::string& name, const RunInfo& run) {
    const auto commit = run.commit.substr(0, 10);
    return commit.empty() || run.commit.starts_with(name) ? name : fmt::format("{} ({})", name, commit);
}

} // namespace

ComparisonReport compare_stored(const std::string& base, const std::string& next, const HistorySource& source,
                                const config::Settings& settings) {
    std::array<Past, 2> pasts;
    History history;
    Runs runs;
    const auto place_of = [&](const StoredRun& run) {
        return RunIndex(std::ranges::find(runs, run.number, &StoredRun::number) - runs.begin());
    };
    auto database = open_history(source.db, store::Access::read, settings);
    database.read([&] {
        pasts = {past_of(base, database, source), past_of(next, database, source)};
        if (pasts[0].runs.back().number == pasts[1].runs.back().number) {
            throw input_error(fmt::format("'{}' and '{}' come to the same run of the history, {}", base, next,
                                          report::run_name(pasts[0].runs.back().info)),
                              "`regress run` measures a commit, and `regress ab` compares two.");
        }
        const bool is_backwards =
            std::ranges::count(pasts[0].runs, pasts[1].runs.back().number, &StoredRun::number) > 0;
        const auto& last = pasts[is_backwards ? 0 : 1];
        // What came after tells a spike from a step.
        for (const auto& some : {pasts[is_backwards ? 1 : 0].runs, last.runs, last.later}) {
            std::ranges::copy_if(some, std::back_inserter(runs),
                                 [&](const StoredRun& run) { return place_of(run) == runs.size(); });
        }
        history = store::history(database, runs);
    });
    const auto& before = pasts[0].runs.back();
    const auto& after = pasts[1].runs.back();
    auto findings = analysis::compare_releases(history, place_of(before), place_of(after), settings);
    findings.base = title_of(base, before.info);
    findings.next = title_of(next, after.info);
    findings.notes.insert(findings.notes.begin(), {pasts[0].note, pasts[1].note});
    std::erase(findings.notes, "");
    return findings;
}

} // namespace regress::app
