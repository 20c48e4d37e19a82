#include "bisect/ab.h"
#include "bisect/bisection.h"
#include "common.h"
#include "github/actions.h"
#include "ingest/read_bytes.h"
#include "model/names.h"
#include "report/json.h"
#include "report/page.h"
#include "support/console.h"
#include "support/interrupt.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace regress::cli {
namespace {

/// The flags of `bisect` and `ab`, which share a work folder's machinery.
struct Options {
    Common common;
    Reading reading;
    Verdicts verdicts;
    std::string config, start, end, repo, build, run, measure, work_dir, db;
    std::vector<std::string> tests;
    bool keep_builds = false, clean = false, restart = false, dry_run = false;
    std::optional<double> threshold, build_cost, confidence, build_timeout, run_timeout;
    std::size_t max_runs = 0;
    std::size_t jobs = 1;
};

config::Bisection config_of(const Options& options, const config::Settings& settings) {
    auto config = options.config.empty() ? config::Bisection{.recipe = settings.recipe}
                                         : config::read_bisection(config::Yaml::load(options.config), settings.recipe);
    auto& recipe = config.recipe;
    const auto set = [](auto& field, const auto& flag) {
        if (!flag.empty()) {
            field = flag;
        }
    };
    set(config.start, options.start);
    set(config.end, options.end);
    set(config.tests, options.tests);
    set(recipe.repo, options.repo);
    set(recipe.build, options.build);
    set(recipe.run, options.run);
    if (const auto& names = config::measure_names(); !options.measure.empty()) {
        recipe.measure = static_cast<config::Measure>(std::ranges::find(names, options.measure) - names.begin());
    }
    recipe.keep_builds |= options.keep_builds;
    recipe.clean |= options.clean;
    recipe.build_timeout = options.build_timeout.value_or(recipe.build_timeout);
    recipe.run_timeout = options.run_timeout.value_or(recipe.run_timeout);
    if (options.threshold) {
        config.threshold = *options.threshold / 100;
    }
    return config;
}

/// By default each question has a folder of its own, so that the same command finds its journal again.
bisect::LabOptions lab_options(const Options& options, const config::Bisection& config, const std::string& command) {
    fs::path folder = options.work_dir;
    if (folder.empty()) {
        const auto home = (options.config.empty() ? fs::path() : fs::path(options.config).parent_path()) / ".regress";
        write_file(home / ".gitignore", "*\n");
        folder = home / fmt::format("{}-{}-{}", command, config.start.substr(0, 8), config.end.substr(0, 8));
    }
    return {fs::absolute(folder).lexically_normal(), options.restart, options.reading.options()};
}

Exit show_plan(const Options& options, const config::Bisection& config) {
    const auto commits = git::Repository(config.recipe.repo).line(config.start, config.end).size() - 1;
    const auto clear = bisect::outlook(commits, 4, *options.confidence);
    const auto faint = bisect::outlook(commits, 2, *options.confidence);
    const auto number = [](double value) { return fmt::format("{:.0f}", value); };
    const double rounds = std::ceil(clear.builds / std::log2(static_cast<double>(options.jobs) + 1));
    const Labels plan{{"start", config.start},
                      {"end", config.end},
                      {"commits", std::to_string(commits)},
                      {"builds", number(2 + rounds * static_cast<double>(options.jobs))},
                      {"runs", number(clear.runs + 4)},
                      {"runs_if_faint", number(faint.runs + 4)},
                      {"build", config.recipe.build},
                      {"run", config.recipe.run}};
    report::Document document;
    document.heading({fmt::format("Would search {} from {} to {}", text::count(commits, "commit"),
                                  config.start.substr(0, 10), config.end.substr(0, 10))});
    document.table({"step", "command"}, {{"build", {plan.at("build"), report::Style::name}},
                                         {"run", {plan.at("run"), report::Style::name}}});
    document.paragraph(
        {fmt::format("Expect about {} builds, and {} runs if the change is four times the noise or {} if it is twice.",
                     plan.at("builds"), plan.at("runs"), plan.at("runs_if_faint"))});
    options.common.print(
        [&] { return document; },
        [&] {
            return report::records_json("plan", {&plan, 1}, {"commits", "builds", "runs", "runs_if_faint"});
        });
    return Exit::done;
}

/// Lets Ctrl-C end the commands and jobs that are running before it ends the program.
template <typename Work>
auto interruptible(Work work) {
    const InterruptGuard guard;
    try {
        return work();
    } catch (const Interrupted&) {
        console::note("Stopped. The same command goes on from here.");
        throw;
    }
}

Exit run_bisect(Options& options) {
    const auto settings = options.common.settings();
    const auto config = bisect::resolved(config_of(options, settings), options.jobs);
    if (config.start == config.end && std::ranges::all_of(config.recipe.repositories, [](const auto& entry) {
            return entry.second.start == entry.second.end;
        })) {
        throw input_error("the start and the end are the same commit, " + config.start.substr(0, 12),
                          "The cause lies outside the repository.");
    }
    if (options.dry_run) {
        return show_plan(options, config);
    }
    const auto place = lab_options(options, config, "bisect");
    const auto result = interruptible([&] {
        bisect::Lab lab(config, place);
        return bisect::bisect(
            lab, {*options.confidence, options.max_runs, options.build_cost, options.jobs, settings.min_effect},
            settings);
    });
    const auto url = commit_url(settings);
    auto document = report::bisection_document(result, url);
    auto json = report::bisection_json(result, url);
    const auto culprit = result.culprits.empty() ? "" : result.culprits[0].commit.id;
    write_file(place.folder / "result.json", json);
    write_file(place.folder / "summary.md", document.markdown(report::github_body_limit));
    if (!options.verdicts.html.empty()) {
        write_file(options.verdicts.html, report::bisection_page(result, url));
    }
    if (!options.db.empty() && !culprit.empty() && !config.signal.empty()) {
        store::Database(options.db, store::IfMissing::fail).decide({config.signal, "linked", "", "", culprit, now()});
    }
    github::annotate(github::Severity::notice, "Bisection", report::bisection_title(result));
    github::add_summary(document.markdown(github::summary_limit));
    github::set_outputs({{"outcome", std::string(name(result.outcome))},
                         {"culprit", culprit},
                         {"result", (place.folder / "result.json").string()}});
    options.common.print([&] { return document; }, [&] { return json; });
    console::note("The logs, result.json and summary.md are in " + place.folder.string());
    return result.outcome == Outcome::found ? Exit::done : Exit::gate_failed;
}

Exit run_ab(Options& options) {
    const auto settings = options.common.settings();
    const auto config = bisect::resolved(config_of(options, settings), 1);
    if (!config.recipe.keep_builds && !config.recipe.build.empty()) {
        console::warn("each switch between the two revisions builds again; pass --keep-builds if the build stays "
                      "inside its checkout");
    }
    const auto findings = interruptible([&] {
        bisect::Lab lab(config, lab_options(options, config, "ab"));
        return bisect::compare_revisions(lab, settings, options.max_runs, 1 - *options.confidence);
    });
    return options.verdicts.deliver(findings, options.common);
}

void add_shared(const Command& command, Options& options) {
    command.option("--config", options.config, "A bisection.yaml, or TorchBench's regression-*.yaml");
    command.option("--repo", options.repo, "The repository; it is only read. The working folder by default");
    command.option("--build", options.build, "The command that builds a checkout");
    command.option("--run", options.run, "The command that writes results to $REGRESS_OUTPUT");
    command.choice("--measure", options.measure, config::measure_names(),
                   "What a run gives: its results, its time, or whether it fails");
    command.option("--test", options.tests, "A benchmark to follow; repeatable. All by default");
    command.flag("--keep-builds", options.keep_builds, "Give each commit a checkout of its own");
    command.flag("--clean", options.clean, "Build each commit from scratch");
    command.option("--build-timeout", options.build_timeout, "Seconds that a build may take", 0, 1e9);
    command.option("--run-timeout", options.run_timeout, "Seconds that a run may take", 0, 1e9);
    command.option("--work-dir", options.work_dir,
                   "Where checkouts, logs and the journal go; under .regress by default");
    command.flag("--restart", options.restart, "Discard the work folder's measurements");
    command.option("--max-runs", options.max_runs, "The most runs to spend", 4);
    command.option("--confidence", options.confidence, "How sure the answer must be", 0.5, 0.999999);
    command.choice("--input-format", options.reading.format, ingest::format_names(),
                   "The results' format; recognised from the content by default");
    options.common.add_judging_to(command);
}

} // namespace

void add_bisect(const Command& program) {
    const auto bisect = program.subcommand(
        "bisect", "Find the commit behind a change. This runs the config's commands and the repository's code.",
        "regress bisect --config bisection.yaml\nregress bisect v1.2 main --build make --run ./bench --measure "
        "wall-time");
    auto& options = bisect.runs(run_bisect);
    options.confidence = bisect::SearchOptions{}.confidence;
    options.max_runs = bisect::SearchOptions{}.max_runs;
    bisect.option("good", options.start, "A revision before the change");
    bisect.option("bad", options.end, "A revision after it");
    add_shared(bisect, options);
    bisect.option("--threshold", options.threshold, "The size of change being chased, in percent", 0, 1e6);
    bisect.option("--build-cost", options.build_cost, "A build costs as much as this many runs; measured by default", 0,
                  1e9);
    bisect.option("--jobs", options.jobs, "Commits to build and measure at once", 1);
    bisect.flag("--dry-run", options.dry_run, "Show the plan and its expected cost");
    bisect.option("--html", options.verdicts.html, "Also write a page to this file");
    bisect.option("--db", options.db, "A history database in which to record the signal's culprit");

    const auto ab =
        program.subcommand("ab", "Build and measure two revisions until the answer is clear.",
                           "regress ab main HEAD --keep-builds --build make --run './bench > $REGRESS_OUTPUT'");
    auto& pair = ab.runs(run_ab);
    pair.confidence = 0.95;
    pair.max_runs = 100;
    ab.option("base", pair.start, "The revision before");
    ab.option("new", pair.end, "The revision after");
    add_shared(ab, pair);
    pair.verdicts.add_to(ab);
}

} // namespace regress::cli
