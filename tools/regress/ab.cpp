#include "app/ab.h"

#include "app/gating.h"
#include "verdicts.h"
#include "work_flags.h"

#include <fmt/format.h>

namespace regress::cli {
namespace {

struct Options : WorkFlags {
    Verdicts verdicts;
    std::string signal, db, branch;
    std::optional<double> precision;
    bool fail_fast = false;
};

/// The signal gives the base and the benchmarks, so the only revision on the command line is the one to test.
void take_signal(Options& options, app::AbRequest& request) {
    if (options.db.empty() || !options.end.empty() || !options.values.empty()) {
        throw input_error("--signal takes --db and at most one revision, and no --values",
                          "As in `regress ab --signal 3fa9c2d41e my-fix --db history.db`.");
    }
    const auto revision = options.start.empty() ? "HEAD" : std::exchange(options.start, {});
    const auto& signal = request.signal.emplace(app::signal_to_fix(
        {.db = options.db, .reading = {.branch = options.branch}}, request.settings, options.signal));
    auto config = config::bisection_for(signal, options.config(request.settings).recipe);
    config.end = revision;
    request.config = app::resolve(std::move(config), options.work_dir, options.jobs);
}

/// The working tree stands for a revision that is left out, and HEAD for its base.
config::Bisection config_of(Options& options, const config::Settings& settings) {
    auto config = options.config(settings);
    if (config.values.empty()) {
        config.start = config.start.empty() ? "HEAD" : config.start;
        config.end = config.end.empty() ? "." : config.end;
    }
    return app::resolve(std::move(config), options.work_dir, options.jobs);
}

void take_revisions(Options& options, app::AbRequest& request) {
    request.config = config_of(options, request.settings);
    request.history = {.db = options.db, .reading = {.branch = options.branch}};
    if (auto& gate = request.options.gate; gate.exists()) {
        if (options.common.settings_file.empty() &&
            app::judge_by_base_settings(request.config.start, request.config.end, request.settings, gate)) {
            options.common.apply_flags(request.settings);
            request.config = config_of(options, request.settings);
        }
        app::carry_nothing_changed(request.config, gate);
    }
}

bool names_commands(const Options& options, const config::Recipe& recipe) {
    const auto of_revisions =
        options.run + options.build + options.repo + options.config_file + options.values + options.db + options.signal;
    return of_revisions.empty() && !options.dry_run && app::are_commands(options.start, options.end, recipe);
}

Exit run(Options& options) {
    // A wanted precision takes as many runs as it takes, and those are mostly short.
    constexpr std::size_t usual_runs = 100;
    constexpr std::size_t runs_for_precision = 1000;
    constexpr std::size_t cheap_runs_of_gate = 400;
    if (options.fail_fast && options.verdicts.fail_on.empty()) {
        options.verdicts.fail_on = {"regressed"};
    }
    const auto settings = options.common.settings();
    const bool has_commands = names_commands(options, settings.recipe);
    const auto gate = options.verdicts.gate();
    app::AbRequest request{
        .options = {.max_runs = options.max_runs > 0
                                    ? options.max_runs
                                    : (has_commands || options.precision ? runs_for_precision : usual_runs),
                    .max_cheap_runs = options.max_runs == 0 && gate.seeks_only_losses() ? cheap_runs_of_gate : 0,
                    .alpha = 1 - *options.confidence,
                    .jobs = options.jobs,
                    .gate = gate,
                    .fails_fast = options.fail_fast,
                    .sharpens = !gate.exists() && options.signal.empty(),
                    .precision = options.precision ? std::optional(*options.precision / 100) : std::nullopt},
        .settings = settings,
        .explain = options.explain ? app::Explain::yes : app::Explain::no,
        .stop_after = options.stop_after};
    if (has_commands) {
        request.config = options.config({});
        request.config.values = {std::exchange(request.config.start, {}), std::exchange(request.config.end, {})};
        request.work.reading = options.reading.options(request.settings);
        return options.verdicts.deliver(app::ab_commands(request), gate, options.common);
    }
    if (options.signal.empty()) {
        take_revisions(options, request);
    } else {
        take_signal(options, request);
    }
    app::check(request);
    if (options.dry_run) {
        const auto plan = app::plan(request);
        return options.show_plan(
            plan, fmt::format("Would compare {} with {}", plan.at("base"), plan.at("new")),
            fmt::format("{} runs if the answer is clear, and at most {}", plan.at("runs"), plan.at("max_runs")));
    }
    request.work = options.place(request.config, request.settings, request.signal ? "fix-" + request.signal->id : "ab");
    return options.verdicts.deliver(app::ab(request), request.options.gate, options.common);
}

} // namespace

void add_ab(const Command& program) {
    const auto command =
        program.subcommand("ab", "Measure two revisions, or two commands, until the answer is clear.",
                           "regress ab 'gzip -1 <big >/dev/null' 'gzip -9 <big >/dev/null'\n"
                           "regress ab --precision 1\n"
                           "regress ab main HEAD --db history.db --fail-on regressed\n"
                           "regress ab main HEAD --build make --run './bench > $REGRESS_OUTPUT'\n"
                           "regress ab --values off,on --run './bench --cache $REGRESS_VALUE > $REGRESS_OUTPUT'\n"
                           "regress ab --signal 3fa9c2d41e my-fix --db history.db");
    auto& options = command.runs(run);
    options.confidence = 0.95;
    command.option("base", options.start,
                   "The revision or command before; with --values or --signal the revision to test. HEAD by default");
    command.option("new", options.end, "The revision or command after; by default ., which is the working tree");
    options.add_to(command);
    command.flag("--fail-fast", options.fail_fast,
                 "Stop at the first verdict of --fail-on, or else the first regression, and exit 1");
    command.option("--signal", options.signal, "Say whether the revision fixes this signal");
    command.option("--db", options.db,
                   "A history of the base's branch, which spares runs; or the one that has the signal");
    command.option("--precision", options.precision,
                   "Run until each interval is within this many percent, or for 1000 runs", 0.001, 100,
                   Suffix::percent);
    command.option("--branch", options.branch, "That history's branch");
    options.verdicts.add_to(command);
}

} // namespace regress::cli
