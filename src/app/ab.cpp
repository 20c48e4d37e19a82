#include "app/ab.h"

#include "app/ab_history.h"
#include "app/explain.h"
#include "app/findings.h"
#include "app/gating.h"
#include "app/triage.h"
#include "bisect/fix.h"
#include "model/wording.h"
#include "support/console.h"
#include "support/interrupt.h"
#include "workspace/causes.h"
#include "workspace/commands.h"

#include <fmt/format.h>

namespace regress::app {
namespace {

/// The pairs of revisions to test: the config's ends, and for a signal also its own end against the config's.
std::vector<Sides> tests_of(const AbRequest& request) {
    if (!request.signal) {
        return {bisect::ends_of(request.config)};
    }
    auto config = request.config;
    const git::Repository repository(config.recipe.repo);
    const auto bad = repository.main_commit(repository.resolve(request.signal->end_commit));
    if (!config.prebuilt.contains(bad)) {
        config.prebuilt.clear();
    }
    const auto ends = bisect::ends_of(config);
    auto bad_end = ends[1].prebuilt.has_value() ? bisect::prebuilt_at(ends[1], bad, config) : ends[1];
    bad_end.commit = bad;
    return bad_end == ends[1] ? std::vector{ends} : std::vector<Sides>{ends, {bad_end, ends[1]}};
}

bisect::AbObserver progress_of(const bisect::Measurer& measurer) {
    return [&measurer](std::size_t undecided) {
        console::activity(fmt::format("run {}: {} undecided", measurer.records().runs.size() + 1,
                                      undecided == 0 ? "all" : text::count(undecided, "benchmark")));
    };
}

ComparisonReport compare_in_time(workspace::Workbench& bench, const Sides& sides, const AbRequest& request) {
    ComparisonReport report;
    const bool is_paused = runs_out_of_time([&] {
        report = bisect::compare_revisions(bench, sides, request.settings, request.options, progress_of(bench));
    });
    if (is_paused) {
        report = bisect::comparison_so_far(bench, sides, request.settings, request.options);
        report.is_paused = true;
    }
    return report;
}

/// Of the new side's latest build or run that went wrong, if it has a new failure.
std::string log_of_crash(const ComparisonReport& report, const bisect::Records& records, const Revision& side,
                         const fs::path& folder) {
    if (std::ranges::none_of(report.rows, [](const Comparison& row) {
            return row.verdict() == Verdict::failed && row.ruling.is_judged;
        })) {
        return "";
    }
    auto log = records.last_failure(side).log;
    for (const auto& run : records.runs) {
        log = run.revision == side && !run.failed.empty() ? run.log : log;
    }
    return log.empty() ? "" : runner::without_secrets(read_tail(folder / log, workspace::log_lines_shown));
}

void measure(workspace::Workbench& bench, std::span<const Sides> tests, const AbRequest& request,
             ComparisonReport& report) {
    report = compare_in_time(bench, tests[0], request);
    report.log = log_of_crash(report, bench.records(), tests[0][1], request.work.folder);
    if (const auto& signal = request.signal) {
        const auto mended = tests.size() > 1 ? compare_in_time(bench, tests[1], request) : ComparisonReport{};
        report.is_paused |= mended.is_paused;
        if (report.rows.empty() && !report.is_paused) {
            throw input_error("the runs have none of the signal's benchmarks",
                              "Their metrics, dimensions and model of device must be those in the history.");
        }
        report.fix = bisect::judge_fix(*signal, report.rows, mended.rows);
    }
    const auto differs = [](const Comparison& row) { return row.verdict() != Verdict::unchanged && row.has_both(); };
    if (request.explain == Explain::yes && !report.is_paused && std::ranges::any_of(report.rows, differs)) {
        report.explanation = try_to_explain(bench, tests[0]);
    }
}

void add_warnings(const workspace::Workbench& bench, const AbRequest& request, ComparisonReport& report) {
    std::vector<Key> keys;
    for (const auto& run : bench.records().runs) {
        std::ranges::transform(run.results, std::back_inserter(keys), &std::pair<Key, double>::first);
    }
    warn_of_idle_rules(request.settings, request.config.tests.empty() ? keys : std::vector<Key>{});
    if (bench.only_replays()) {
        report.notes.insert(report.notes.begin(), replayed_sentence);
    }
    for (const auto& warning : bench.warnings()) {
        report.notes.push_back("Warning: " + warning + ".");
    }
}

} // namespace

SignalView signal_to_fix(const HistorySource& source, const config::Settings& settings, const std::string& id) {
    const auto signals = list_triage(source, settings).listing.signals;
    std::vector<std::string> ids;
    for (const auto& signal : signals) {
        if (!signal.goes_by(id)) {
            ids.push_back(signal.id);
        } else if (signal.start_commit.empty() || signal.end_commit.empty()) {
            throw input_error(
                fmt::format("the runs of signal {} name no commit, so there is nothing to test against", id));
        } else if (signal.kind == Kind::variance) {
            throw input_error(fmt::format("signal {} is of more noise, and `ab` compares only levels", id));
        } else {
            return signal;
        }
    }
    throw input_error(fmt::format("there is no signal '{}'", id), text::suggestion(id, ids));
}

void check(const AbRequest& request) {
    const auto& config = request.config;
    check_profiler(config.recipe, request.explain);
    if (config.values.size() > 2) {
        throw input_error(fmt::format("`ab` compares two values, and there are {}", config.values.size()),
                          "To search them, use `regress bisect --values`.");
    }
    for (const auto& sides : tests_of(request)) {
        workspace::require_buildable(sides, config);
    }
}

Labels plan(const AbRequest& request) {
    // A clear verdict takes about five pairs for one benchmark, and eight for each of hundreds.
    constexpr std::size_t usual_pairs = 8;
    const auto& recipe = request.config.recipe;
    const auto tests = tests_of(request);
    // With one checkout, a visit of about two runs is worth half a pair.
    const auto visits = tests.size() * 2 * usual_pairs;
    const auto runs = std::min(tests.size() * request.options.max_runs, recipe.keep_builds ? visits : 2 * visits);
    const bool is_prebuilt = tests[0][0].prebuilt.has_value();
    const auto builds = recipe.keep_builds ? tests.size() + 1 : runs / 2;
    return {{"base", bisect::short_name(tests[0][0])},
            {"new", bisect::short_name(tests[0][1])},
            {"builds", std::to_string(is_prebuilt || recipe.build.empty() ? 0 : builds)},
            {"installs", std::to_string(is_prebuilt ? builds : 0)},
            {"runs", std::to_string(runs)},
            {"max_runs", std::to_string(tests.size() * request.options.max_runs)},
            {"build", is_prebuilt ? "" : recipe.build},
            {"install", is_prebuilt ? recipe.prebuilt.install : ""},
            {"run", recipe.run}};
}

ComparisonReport ab(const AbRequest& request) {
    auto own = request;
    if (const auto& signal = request.signal) {
        own.settings = bisect::settings_for_fix(*signal, request.settings);
        own.options.is_wanted = [&](Key key) { return bisect::episode_for(*signal, key) != nullptr; };
    }
    const auto tests = tests_of(own);
    ComparisonReport report{bisect::short_name(tests[0][0]), bisect::short_name(tests[0][1])};
    if (own.options.gate.exists() || !own.history.db.empty()) {
        report.is_untouched = !own.signal && !narrow_to_change(own.config, own.settings);
    }
    if (report.is_untouched) {
        return report;
    }
    const auto of_history = own.history.db.empty() ? "" : take_history(own);
    const auto screen = [&](workspace::Workbench& bench) {
        const bool is_cleared = bisect::is_cleared_by_history(bench, tests[0], own.settings, own.options);
        if (is_cleared) {
            report = bisect::comparison_so_far(bench, tests[0], own.settings, own.options);
            add_warnings(bench, own, report);
        }
        return is_cleared;
    };
    const auto work = [&](workspace::Workbench& bench) {
        measure(bench, tests, own, report);
        add_warnings(bench, own, report);
    };
    interruptible([&] {
        const Deadline deadline(own.stop_after);
        const bool is_late =
            runs_out_of_time([&] { workspace::work_in(own.work, own.config, tests[0], work, screen); });
        report.is_paused |= is_late;
    });
    if (report.is_paused) {
        report.notes.insert(report.notes.begin(), paused_sentence);
    }
    if (own.settings.changed_files) {
        report.notes.emplace_back("Benchmarks whose `paths` the change does not touch are left out.");
    }
    if (!of_history.empty()) {
        report.notes.push_back(of_history);
    }
    return report;
}

bool are_commands(const std::string& first, const std::string& second, const config::Recipe& recipe) {
    const auto repository = repository_here("");
    return std::ranges::all_of(std::array{first, second}, [&](const std::string& word) {
        const bool is_more_than_name = text::contains(word, " ") || word.starts_with("./") || word.starts_with('/');
        return !word.empty() && word != "." && (recipe.run.empty() || is_more_than_name) &&
               !(repository && repository->find(word));
    });
}

ComparisonReport ab_commands(AbRequest request) {
    // With no wish for a precision: as long as hyperfine takes, unless the answer is good to half a percent before
    // that.
    constexpr double usual_seconds = 6;
    constexpr double usual_precision = 0.005;
    auto& config = request.config;
    auto& recipe = config.recipe;
    if (recipe.duet || request.explain == Explain::yes) {
        throw input_error("--duet and --explain need revisions, and these are two commands");
    }
    recipe.keep_builds = true;
    if (recipe.measures == std::set{config::Measure::results} &&
        !text::contains(text::join(config.values, " "), "REGRESS_OUTPUT")) {
        recipe.measures = {config::Measure::wall_time};
    }
    config.timeout = request.stop_after.value_or(request.options.precision ? 0 : usual_seconds);
    request.options.precision = request.options.precision.value_or(usual_precision);
    const InterruptGuard guard;
    workspace::Commands commands(config, request.work.reading);
    auto report = bisect::compare_revisions(commands, bisect::ends_of(config), request.settings, request.options,
                                            progress_of(commands));
    if (recipe.measures == std::set{config::Measure::wall_time}) {
        const bool is_short = std::ranges::any_of(
            report.rows, [&](const Comparison& row) { return std::min(row.base, row.next) < 2 * commands.start_up(); });
        report.notes.push_back(fmt::format(
            "The {} that it takes to start a shell are left out.{}", human(commands.start_up(), "s"),
            is_short ? " A command is about as short as that, so its figure is rougher than the interval says." : ""));
    }
    return report;
}

} // namespace regress::app
