#include "app/findings.h"

#include "analysis/history/history.h"
#include "analysis/verdicts/baseline.h"
#include "analysis/verdicts/compare.h"
#include "analysis/verdicts/stale_base.h"
#include "app/sides.h"
#include "git/repository.h"
#include "ingest/runs.h"
#include "report/figures.h"
#include "support/console.h"

namespace regress::app {
namespace {

Side load_side(const std::string& path, const ingest::Options& reading) {
    auto results = ingest::load_files(path, reading);
    keep_one_branch(results, reading.branch);
    std::set<std::string> commits;
    for (const auto& one : results.runs) {
        commits.insert(one.info.commit);
    }
    commits.erase("");
    if (commits.size() > 1) {
        console::warn(path + ": its " + text::count(commits.size(), "commit") +
                      " are taken as repeats of one; for a history, use `regress detect`");
    }
    const bool mixes_commits = commits.size() > 1 && ingest::spans_commits(results.runs);
    auto side = side_of(path, std::move(results), reading);
    side.mixes_commits = mixes_commits;
    return side;
}

/// The noise that a history shows for each of a run's results, whatever key its series goes by there.
analysis::PastNoises past_noises_of(const Run& run, const History& history, const config::Settings& settings) {
    const auto of_history = analysis::past_noises_in(history, settings);
    if (of_history.empty()) {
        return {};
    }
    std::vector<Measurement> continued;
    for (const auto& result : run.measurements) {
        continued.push_back({history.successions.newest(result.key), result.value, {}, result.status});
    }
    continue_series(lifetimes_in(history), continued);
    analysis::PastNoises noises;
    for (std::size_t i = 0; i < continued.size(); ++i) {
        if (const auto found = of_history.find(continued[i].key); found != of_history.end()) {
            noises.emplace(run.measurements[i].key, found->second);
        }
    }
    return noises;
}

/// Takes back the verdicts on pairs that may not be of the same work.
void weigh_pairing(ComparisonReport& report, const Mismatches& mismatches, const Side& next,
                   const config::Settings& settings) {
    for (auto& row : report.rows) {
        if (next.mixes_commits && row.obstacle != Obstacle::pooled) {
            row.obstacle = Obstacle::commits;
        }
        const auto own = mismatches.find(row.key);
        if (own == mismatches.end()) {
            continue;
        }
        const auto& [note, obstacle, excuses_a_regression] = own->second;
        const bool is_settled =
            obstacle == Obstacle::none || (obstacle == Obstacle::arguments && settings.policy(*row.key).repeats);
        // If the result has regressed all the same, the doubt hid nothing.
        const bool is_in_doubt = !is_settled && (excuses_a_regression || row.verdict != Verdict::regressed);
        if (is_in_doubt && row.base && row.next && row.verdict != Verdict::failed) {
            analysis::leave_unjudged(row, note, obstacle);
        } else {
            row.note = note + (row.note.empty() ? "" : "; ") + row.note;
        }
    }
    analysis::conclude(report);
}

std::vector<Key> keys_of(std::span<const Run> runs) {
    std::vector<Key> keys;
    for (const auto& run : runs) {
        std::ranges::transform(run.measurements, std::back_inserter(keys), &Measurement::key);
    }
    return keys;
}

/// Main's runs, as they lie around the branch's merge base.
struct Fork {
    std::vector<store::StoredRun> runs;    ///< the last is the base to judge against
    std::size_t unmeasured = 0;            ///< the commits from there to the merge base
    std::optional<std::size_t> since_base; ///< and to the branch's tip
    std::optional<store::StoredRun> later; ///< the first run that has them
};

/// The newest commit of main that the branch has. In a clone without main's ref, its newest run stands for main.
std::string merge_base_of(const git::Repository& repository, const std::string& tip, const std::string& base,
                          const Branch& main) {
    auto newest = base;
    const auto names = main.name.empty() ? std::vector<std::string>{"main", "master"} : std::vector{main.name};
    std::vector<std::string> heads{main.runs.back().info.commit};
    for (const auto& name : names) {
        heads.insert(heads.end(), {name, "origin/" + name});
    }
    for (const auto& head : heads) {
        const auto id = head.empty() ? std::nullopt : repository.find(head);
        auto fork = id ? repository.merge_base(repository.main_commit(*id), tip) : std::nullopt;
        // Results of main's own tip are of no branch, and all since the base is theirs.
        if (fork && fork != tip && repository.merge_base(*fork, newest) == newest) {
            newest = *fork;
        }
    }
    return newest;
}

/// Without `--repo`, the working folder's repository serves if it has the runs' commits.
Fork fork_of(Branch main, const RunInfo& branch, const std::string& repo) {
    std::erase_if(main.runs, [&](const store::StoredRun& run) {
        return !branch.commit.empty() && run.info.commit == branch.commit;
    });
    if (main.runs.empty()) {
        throw input_error("the history has no run of another commit", "Add main's results with `regress history add`.");
    }
    const auto repository = repository_here(repo);
    const auto own = branch.commit.empty() ? "HEAD" : branch.commit;
    const auto tip = !repo.empty() ? repository->resolve(own) : (repository ? repository->find(own) : std::nullopt);
    const auto commit_of = [&](const store::StoredRun& run) {
        const auto id = tip && !run.info.commit.empty() ? repository->find(run.info.commit) : std::nullopt;
        return id ? repository->main_commit(*id) : "";
    };
    const auto end = std::find_if(main.runs.rbegin(), main.runs.rend(), [&](const store::StoredRun& run) {
                         const auto commit = commit_of(run);
                         return !commit.empty() && repository->merge_base(commit, *tip) == commit;
                     }).base();
    if (end == main.runs.begin()) {
        return repo.empty()
                   ? Fork{main.runs}
                   : throw input_error(
                         "the history has no run at or before the merge base",
                         "Check out with `fetch-depth: 0`, and add main's results with `regress history add`.");
    }
    const auto base = commit_of(*std::prev(end));
    return {{main.runs.begin(), end},
            repository->between(base, merge_base_of(*repository, *tip, base, main)).size(),
            repository->between(base, *tip).size(),
            end == main.runs.end() ? std::nullopt : std::optional(*end)};
}

} // namespace

ComparisonReport compare(const std::string& base, const std::string& next, const HistorySource& past,
                         const config::Settings& settings) {
    auto before = load_side(base, past.reading);
    auto after = load_side(next, past.reading);
    fail_unread_files(after, {&before, 1});
    std::array sides{std::move(before.run), std::move(after.run)};
    const auto history = past.paths.empty() && past.db.empty() ? History{} : past.history();
    warn_of_idle_rules(settings, keys_of(sides));
    const auto mismatches = match_series(lifetimes_in(sides[0].measurements), sides[1]);
    auto findings = analysis::compare(sides[0], sides[1], settings, past_noises_of(sides[0], history, settings));
    weigh_pairing(findings, mismatches, after, settings);
    return findings;
}

ComparisonReport compare_with_history(const std::string& next, const ingest::Options& reading,
                                      const HistorySource& past, const config::Settings& settings) {
    auto side = load_side(next, reading);
    fail_unread_files(side, {});
    auto& after = side.run;
    warn_of_idle_rules(settings, keys_of({&after, 1}));
    History history;
    analysis::Unmeasured unmeasured;
    auto database = open_history(past.db, store::Access::read, settings);
    database.read([&] {
        const auto fork = fork_of(past.branch(database), after.info, past.repo);
        history = store::history(database, fork.runs);
        unmeasured = {fork.unmeasured, fork.since_base,
                      fork.later ? store::results(database, fork.later->number) : std::vector<Result>{}};
    });
    const auto mismatches = match_series(lifetimes_in(history), after);
    auto base = analysis::baseline_for(history, after, settings);
    base.run.info.source = report::run_name(base.run.info);
    auto findings = analysis::compare(base.run, after, settings, base.noises, analysis::usual_certainty,
                                      analysis::BaseTrials::runs);
    findings.notes.insert(findings.notes.begin(), base.note);
    analysis::allow_for_strays(findings.rows, base);
    analysis::allow_for(unmeasured, findings, settings);
    for (auto& row : findings.rows) {
        row.note = row.base_trials == 1 && row.basis != Basis::exact && row.note.empty() ? "the base rests on one run"
                                                                                         : row.note;
    }
    weigh_pairing(findings, mismatches, side, settings);
    return findings;
}

} // namespace regress::app
