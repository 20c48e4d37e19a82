#include "app/ab.h"

#include "app/explain.h"
#include "app/findings.h"
#include "app/triage.h"
#include "bisect/fix.h"
#include "support/console.h"
#include "support/interrupt.h"
#include "workspace/causes.h"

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

ComparisonReport compare_in_time(workspace::Workbench& bench, const Sides& sides, const AbRequest& request) {
    ComparisonReport report;
    const bool is_paused = runs_out_of_time([&] {
        report = bisect::compare_revisions(bench, sides, request.settings, request.options, [&](std::size_t undecided) {
            console::activity(fmt::format("run {}: {} undecided", bench.records().runs.size() + 1,
                                          undecided == 0 ? "all" : text::count(undecided, "benchmark")));
        });
    });
    if (is_paused) {
        report = bisect::comparison_so_far(bench, sides, request.settings, request.options);
        report.is_paused = true;
    }
    return report;
}

void measure(workspace::Workbench& bench, std::span<const Sides> tests, const AbRequest& request,
             ComparisonReport& report) {
    report = compare_in_time(bench, tests[0], request);
    if (const auto& signal = request.signal) {
        const auto mended = tests.size() > 1 ? compare_in_time(bench, tests[1], request) : ComparisonReport{};
        report.is_paused |= mended.is_paused;
        if (report.rows.empty() && !report.is_paused) {
            throw input_error("the runs have none of the signal's benchmarks",
                              "Their metrics, dimensions and model of device must be those in the history.");
        }
        report.fix = bisect::judge_fix(*signal, report.rows, mended.rows);
    }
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
    const auto differs = [](const Comparison& row) { return row.verdict != Verdict::unchanged; };
    if (request.explain == Explain::yes && !report.is_paused && std::ranges::any_of(report.rows, differs)) {
        report.explanation = try_to_explain(bench, tests[0]);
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
    interruptible([&] {
        const Deadline deadline(own.stop_after);
        const bool is_late = runs_out_of_time([&] {
            workspace::work_in(own.work, own.config, tests[0],
                               [&](workspace::Workbench& bench) { measure(bench, tests, own, report); });
        });
        report.is_paused |= is_late;
    });
    if (report.is_paused) {
        report.notes.insert(report.notes.begin(), paused_sentence);
    }
    return report;
}

} // namespace regress::app
