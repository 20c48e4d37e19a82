#include "app/measuring.h"

#include "app/explain.h"
#include "app/findings.h"
#include "app/triage.h"
#include "bisect/progress.h"
#include "bisect/search.h"
#include "git/working_tree.h"
#include "github/actions.h"
#include "model/names.h"
#include "report/bisection.h"
#include "report/json.h"
#include "report/page.h"
#include "store/decisions.h"
#include "support/console.h"
#include "support/interrupt.h"
#include "workspace/bisection.h"
#include "workspace/ownership.h"
#include "workspace/profiling.h"

#include <fmt/core.h>

#include <cmath>

namespace regress::app {
namespace {

/// A profiler that fails costs a warning, and not the answer that took hours.
std::optional<Explanation> try_to_explain(workspace::WorkFolder& folder, const std::array<bisect::Revision, 2>& sides) {
    try {
        return explain_revisions(folder, sides[0], sides[1]);
    } catch (const Error& error) {
        console::warn(fmt::format("there is no profile: {}\n{}", error.what(), error.hint()));
        return std::nullopt;
    }
}

/// A missing profiler is better found now than at the end.
void check_profiler(const config::Recipe& recipe, Explain explain) {
    if (explain == Explain::yes) {
        static_cast<void>(workspace::profile_script(recipe));
    }
}

BisectionResult search_in_time(const BisectRequest& request) {
    const Deadline deadline(request.stop_after);
    const auto& config = request.config;
    BisectionResult result{.is_paused = true, .start = config.start, .end = config.end, .signal = config.signal};
    std::optional<workspace::WorkFolder> folder;
    try {
        auto& opened = folder.emplace(config, request.work);
        result = workspace::bisect(opened, request.search, [&](const bisect::Progress& progress) {
            console::activity(bisect::describe(progress, opened.records(), request.search));
        });
        result.warnings = opened.warnings();
        for (auto& culprit : result.culprits) {
            culprit.explanation =
                request.explain == Explain::yes ? try_to_explain(opened, culprit.sides) : std::nullopt;
        }
    } catch (const Interrupted&) {
        if (!Deadline::has_interrupted()) {
            throw;
        }
        if (!result.is_paused) {
            result.warnings.emplace_back("no time was left for the profile");
            return result;
        }
        result.explanation = "The time of --stop-after has passed. The same command goes on from here.";
        result.config = request.config_file.empty() ? "" : read_file(request.config_file);
        if (folder) {
            result.runs = folder->records().runs.size();
            result.builds = folder->records().builds.size();
            result.seconds = folder->records().times().total;
        }
    }
    return result;
}

} // namespace

void interruptible(const std::function<void()>& work) {
    const InterruptGuard guard;
    try {
        work();
    } catch (const Interrupted&) {
        console::note("Stopped. The same command goes on from here.");
        throw;
    }
}

config::Bisection config_for(const ListedSignal& signal, const config::Recipe& recipe) {
    return config::read_bisection(config::Yaml::parse(config::bisection_yaml(signal, recipe), "bisection.yaml"),
                                  recipe);
}

Explanation explain(const config::Bisection& config, workspace::WorkOptions work) {
    work.only_profiles = true;
    Explanation explanation;
    interruptible([&] {
        workspace::WorkFolder folder(config, work);
        const auto ends = bisect::ends_of(config);
        explanation = explain_revisions(folder, ends[0], ends[1]);
    });
    return explanation;
}

config::Bisection resolve(config::Bisection config, const fs::path& work_dir, std::size_t jobs) {
    for (auto* side : {&config.start, &config.end}) {
        if (*side == ".") {
            *side = git::snapshot(git::Repository(config.recipe.repo.empty() ? "." : config.recipe.repo), work_dir);
        }
    }
    return workspace::resolved(std::move(config), jobs);
}

fs::path default_folder(const std::string& command, const config::Bisection& config, const fs::path& config_file) {
    return workspace::home_in(config_file.parent_path()) /
           fmt::format("{}-{}-{}", command, config.start.substr(0, 8), config.end.substr(0, 8));
}

void check(const BisectRequest& request) {
    const auto& config = request.config;
    check_profiler(config.recipe, request.explain);
    if (!request.db.empty()) {
        // A wrong path is better found now than after days of measuring.
        static_cast<void>(open_history(request.db, store::Access::write, request.search.settings));
        if (config.signal.empty()) {
            console::warn("the config names no `signal`, so --db has nothing to record the culprit under");
        }
    }
    if (const auto ends = bisect::ends_of(config); ends[0] == ends[1]) {
        throw input_error("the start and the end are the same commit, " + config.start.substr(0, 12),
                          "The cause lies outside the repository.");
    }
}

Labels plan(const BisectRequest& request) {
    // With one checkout, the culprit and its parent are built in turn about this often.
    constexpr double confirming_visits = 12;
    const auto& config = request.config;
    const auto commits =
        workspace::line_between(git::Repository(config.recipe.repo), config.start, config.end).commits.size() - 1;
    const auto clear = bisect::outlook(commits, 4, request.search.confidence);
    const auto faint = bisect::outlook(commits, 2, request.search.confidence);
    const auto number = [](double value) { return fmt::format("{:.0f}", value); };
    const auto jobs = static_cast<double>(request.search.jobs);
    return {{"start", config.start},
            {"end", config.end},
            {"commits", std::to_string(commits)},
            {"builds", number(2 + jobs * std::ceil(clear.builds / std::log2(jobs + 1)) +
                              (config.recipe.keep_builds ? 0 : confirming_visits))},
            {"runs", number(clear.runs + 4)},
            {"runs_if_faint", number(faint.runs + 4)},
            {"build", config.recipe.build},
            {"run", config.recipe.run}};
}

BisectionResult bisect(const BisectRequest& request) {
    BisectionResult result;
    interruptible([&] { result = search_in_time(request); });
    const auto& folder = request.work.folder;
    const auto document = report::bisection_document(result, request.commit_url);
    const auto culprit = result.culprits.empty() ? Culprit{} : result.culprits[0];
    write_file(folder / "result.json", report::bisection_json(result, request.commit_url));
    write_file(folder / "summary.md", document.markdown(report::github_body_limit));
    if (!request.html.empty()) {
        write_file(request.html, report::bisection_page(result, request.commit_url));
    }
    if (!request.db.empty() && !result.culprits.empty() && !request.config.signal.empty()) {
        decide({.db = request.db}, request.search.settings, request.config.signal,
               {{.topic = Topic::culprit, .value = culprit.commit.id}}, Unknown::allowed,
               {{store::bisection_note, report::bisection_json(result, request.commit_url)}});
    }
    github::annotate(github::Severity::notice, "Bisection", report::bisection_title(result));
    github::add_summary(document.markdown(github::summary_limit));
    github::set_outputs({{"outcome", std::string(name(result.outcome))},
                         {"paused", result.is_paused ? "true" : "false"},
                         {"culprit", culprit.commit.id},
                         {"candidates", text::join(culprit.candidates, " ")},
                         {"result", (folder / "result.json").string()}});
    return result;
}

ComparisonReport ab(const config::Bisection& config, const workspace::WorkOptions& work,
                    const bisect::AbOptions& options, const config::Settings& settings, Explain explain) {
    check_profiler(config.recipe, explain);
    ComparisonReport report;
    interruptible([&] {
        workspace::WorkFolder folder(config, work);
        report = bisect::compare_revisions(folder, settings, options, [&](std::size_t undecided) {
            console::activity(fmt::format("run {}: {} undecided", folder.records().runs.size() + 1,
                                          undecided == 0 ? "all" : text::count(undecided, "benchmark")));
        });
        std::vector<Key> keys;
        for (const auto& run : folder.records().runs) {
            std::ranges::transform(run.results, std::back_inserter(keys), &std::pair<Key, double>::first);
        }
        warn_of_idle_rules(settings, config.tests.empty() ? keys : std::vector<Key>{});
        for (const auto& warning : folder.warnings()) {
            report.notes.push_back("Warning: " + warning + ".");
        }
        const auto differs = [](const Comparison& row) { return row.verdict != Verdict::unchanged; };
        if (explain == Explain::yes && std::ranges::any_of(report.rows, differs)) {
            report.explanation = try_to_explain(folder, bisect::ends_of(config));
        }
    });
    return report;
}

} // namespace regress::app
