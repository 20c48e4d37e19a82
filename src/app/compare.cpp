#include "app/findings.h"

#include "analysis/history/history.h"
#include "analysis/verdicts/baseline.h"
#include "analysis/verdicts/compare.h"
#include "analysis/verdicts/runners.h"
#include "analysis/verdicts/stale_base.h"
#include "app/fork.h"
#include "app/sides.h"
#include "ingest/runs.h"
#include "report/figures.h"
#include "support/console.h"

#include <fmt/format.h>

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

/// Some pairs may not be of the same work.
void add_pairing(ComparisonReport& report, const Mismatches& mismatches, const Side& next,
                 const config::Settings& settings) {
    for (auto& row : report.rows) {
        if (next.mixes_commits && row.has_both()) {
            row.add(Concern::several_commits);
        }
        if (const auto own = mismatches.find(row.key); own != mismatches.end()) {
            const auto& [concern, detail, figures] = own->second;
            const bool is_settled = concern != Concern::namesake && settings.policy(*row.key).repeats;
            row.add(is_settled ? Concern::other_setting : concern, detail);
        }
    }
}

std::vector<Key> keys_of(std::span<const Run> runs) {
    std::vector<Key> keys;
    for (const auto& run : runs) {
        std::ranges::transform(run.measurements, std::back_inserter(keys), &Measurement::key);
    }
    return keys;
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
    auto findings = analysis::estimate_moves(sides[0], sides[1], settings, past_noises_of(sides[0], history, settings));
    add_pairing(findings, mismatches, after, settings);
    analysis::conclude(findings, settings);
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
    const auto runner = analysis::put_on_runner_of(after, history, settings);
    auto base = analysis::baseline_for(history, after, settings);
    base.run.info.source = report::run_name(base.run.info);
    auto findings = analysis::estimate_moves(base.run, after, settings, base.noises, analysis::usual_certainty,
                                             analysis::BaseTrials::runs);
    findings.notes.insert(findings.notes.begin(), base.note);
    if (runner) {
        findings.notes.push_back(fmt::format(
            "The history's runners differ in speed, so the base is put on this run's, going by the whole suite. "
            "A loss of up to {:.0f}% in most benchmarks at once would be taken for the runner; `regress ab` tells them "
            "apart.",
            100 * *runner));
    }
    analysis::add_strays(findings.rows, base);
    analysis::add_unmeasured(unmeasured, findings, settings);
    for (auto& row : findings.rows) {
        if (row.base_trials == 1 && row.basis != Basis::exact) {
            row.add(Concern::base_rests_on_one_run);
        }
    }
    add_pairing(findings, mismatches, side, settings);
    analysis::conclude(findings, settings);
    return findings;
}

} // namespace regress::app
