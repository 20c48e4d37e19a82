#include "common.h"
#include "config/bisection.h"
#include "git/signal_commits.h"
#include "github/actions.h"
#include "history_source.h"
#include "report/json.h"

#include <algorithm>

namespace regress::cli {
namespace {

struct Options {
    Common common;
    HistorySource source;
    std::string tonight, issue, out, regression_out, save;
};

History history_to_tonight(const Options& options, analysis::Triage& triage) {
    auto source = options.source;
    auto reading = source.reading.options_for_tonight();
    reading.keep_iterations = !source.db.empty();
    if (source.db.empty()) {
        if (options.tonight.empty()) {
            throw input_error("--benchmark-dir is required", "Or pass --db alone, to judge its newest run.");
        }
        return source.history_of(accept(ingest::load_nights(options.tonight, reading)));
    }
    auto fresh = options.tonight.empty() ? std::vector<Run>{} : accept(ingest::load_tonight(options.tonight, reading));
    store::Database database(source.db, fresh.empty() ? store::IfMissing::fail : store::IfMissing::create);
    std::int64_t tonight = 0;
    if (!fresh.empty()) {
        source.reading.name_tonight(fresh);
        source.reading.branch = fresh.back().info.branch;
        tonight = database.add(std::move(fresh)).back().number;
    }
    auto runs = source.stored_runs(database);
    if (const auto own = std::ranges::find(runs, tonight, &store::StoredRun::number); own != runs.end()) {
        runs.erase(own + 1, runs.end());
    }
    if (runs.empty()) {
        throw input_error(source.db + ": holds no run to judge");
    }
    triage = database.triage(runs.back().info.time.value_or(now()));
    return database.history(runs, source.shard());
}

/// What the config describes on a night with no signal: the step from the last run at another commit.
std::optional<Signal> quiet_range(const History& history) {
    const auto& tonight = history.runs.back();
    const auto earlier = std::find_if(history.runs.rbegin() + 1, history.runs.rend(), [&](const RunInfo& run) {
        return run.commit != tonight.commit || run.commit.empty();
    });
    if (earlier == history.runs.rend()) {
        return std::nullopt;
    }
    return Signal{.start = *earlier, .end = tonight, .start_commit = earlier->commit, .end_commit = tonight.commit};
}

void tell_actions(std::span<const Signal> signals, std::span<const Signal> fresh,
                  const report::SignalContext& context) {
    for (const auto& signal : fresh) {
        github::annotate(signal.members[0].move.worse ? github::Severity::warning : github::Severity::notice,
                         "Signal " + signal.id, report::signal_title(signal));
    }
    if (!fresh.empty()) {
        github::set_quoted_variable("TORCHBENCH_PERF_SIGNAL",
                                    fresh[0].end.version.empty() ? fresh[0].end_commit : fresh[0].end.version);
    }
    const auto suspected = std::ranges::find(signals, SignalState::suspected, &Signal::state);
    github::set_outputs({{"new", std::to_string(fresh.size())},
                         {"signal", fresh.empty() ? "" : fresh[0].id},
                         {"suspected", suspected == signals.end() ? "" : suspected->id}});
    github::add_summary(report::nightly_document(signals, context).markdown(github::summary_limit));
}

Exit run(Options& options) {
    auto settings = options.common.settings();
    std::optional<git::Repository> repository;
    if (!options.source.repo.empty()) {
        settings.recipe.repo = repository.emplace(options.source.repo).path();
    }
    // The recipe's repository may exist only where bisections run.
    if (!repository && !settings.recipe.repo.empty() &&
        (fs::exists(settings.recipe.repo / ".git") || fs::exists(settings.recipe.repo / "HEAD"))) {
        repository.emplace(settings.recipe.repo);
    }
    analysis::Triage triage;
    const auto history = history_to_tonight(options, triage);
    check_filters(settings, history);
    auto signals = analysis::find_signals(history, settings, triage);
    const auto fresh = std::span(signals).first(
        static_cast<std::size_t>(std::ranges::count(signals, SignalState::fresh, &Signal::state)));
    auto quiet = fresh.empty() ? quiet_range(history) : std::nullopt;
    if (repository) {
        for (auto& signal : signals) {
            git::add_commits(signal, *repository, history, settings);
        }
        if (quiet) {
            git::add_commits(*quiet, *repository, history, settings);
        }
    }

    const report::SignalContext context{history, commit_url(settings), options.out};
    const Signal* chased = fresh.empty() ? (quiet ? &*quiet : nullptr) : fresh.data();
    if (!options.out.empty()) {
        write_file(options.out, chased == nullptr ? "{}\n" : config::bisection_yaml(*chased, settings.recipe));
    }
    if (!options.regression_out.empty() && !fresh.empty()) {
        write_file(options.regression_out, config::regression_yaml(fresh[0]));
    }
    if (!options.save.empty()) {
        write_file(options.save, report::signals_json(signals, context, &settings.recipe));
    }
    if (!options.issue.empty() && !fresh.empty()) {
        write_file(options.issue, report::issue_document(fresh, context).markdown(report::github_body_limit));
    } else if (fs::is_regular_file(options.issue)) {
        fs::remove(options.issue); // Workflows test whether it exists, so one from an earlier attempt must go.
    }
    tell_actions(signals, fresh, context);
    options.common.print([&] { return report::nightly_document(signals, context); },
                         [&] { return report::signals_json(signals, context, nullptr); });
    return Exit::done;
}

} // namespace

void add_nightly(const Command& program) {
    const auto command = program.subcommand(
        "nightly", "Judge tonight against the nights before; on a signal, write the issue and the bisection's config.",
        "regress nightly --benchmark-dir results/gh123 --repo . --github-issue gh-issue.md --out bisection.yaml\n"
        "regress nightly --benchmark-dir tonight/ --db history.db --save signals.json");
    auto& options = command.runs(run);
    command.option("tonight,--benchmark-dir", options.tonight,
                   "Tonight's results; the history is its siblings, or --db");
    command.option("--pytorch-dir,--repo", options.source.repo,
                   "The repository, to list and rank the commits in a range");
    command.option("--github-issue", options.issue, "The issue to write; it exists exactly when a signal is new");
    command.option("--out", options.out, "The bisection config to write");
    command.option("--regression-out", options.regression_out,
                   "On a signal, also write TorchBench's regression-*.yaml");
    command.option("--save", options.save, "Also write a file for `regress publish` and `regress matrix --signal`");
    command.option("--db", options.source.db, "A history database; tonight is added to it");
    command.option("--run", options.source.reading.run,
                   "With --db, the id under which the jobs of one night are joined");
    command.option("--shard", options.source.shard_text, "I/N: only the machines of job I of N, counted from 1");
    options.common.add_judging_to(command);
    options.source.reading.add_to(command);
}

} // namespace regress::cli
