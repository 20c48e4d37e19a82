#include "app/measuring.h"

#include "analysis/verdicts/past_noise.h"
#include "app/explain.h"
#include "app/triage.h"
#include "bisect/bisection.h"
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
#include "workspace/causes.h"
#include "workspace/clones.h"
#include "workspace/ownership.h"
#include "workspace/profiling.h"
#include "workspace/resolving.h"

#include <fmt/format.h>

#include <cmath>

namespace regress::app {
namespace {

void search(workspace::Workbench& bench, const bisect::Causes& causes, const BisectRequest& request,
            BisectionResult& result) {
    const auto& records = bench.records();
    bisect::ProgressLine line;
    try {
        result = bisect::find_culprits(bench, workspace::Clones(bench.config()), causes, request.search,
                                       [&](const bisect::Progress& progress) {
                                           console::activity(line.after(progress, records, request.search));
                                       });
    } catch (const Interrupted&) {
        bisect::add_cost(result, records);
        throw;
    }
    const auto is_lost = [&](const bisect::RunRecord& run) {
        return !run.failure.empty() && records.good_runs(run.revision) > 0;
    };
    // Any machine loses the odd run.
    if (const auto lost = std::ranges::count_if(records.runs, is_lost); lost > 2) {
        bench.warn_once(fmt::format("{} runs failed at commits that otherwise work, and are left out; to find where "
                                    "that began, use `measure: failure`",
                                    lost));
    }
    result.warnings = bench.warnings();
    if (bench.only_replays()) {
        console::note(replayed_sentence);
    }
    for (auto& culprit : result.culprits) {
        // A profile is of one run, which a failure or an outlier may or may not strike.
        culprit.explanation =
            request.explain == Explain::yes && !culprit.struck ? try_to_explain(bench, culprit.sides) : std::nullopt;
    }
}

/// A config that says nothing of its tests' noise gets the history's. Of a benchmark's series, the noisiest counts.
config::Bisection with_past_noise(const BisectRequest& request) {
    auto config = request.config;
    if (request.db.empty() || !config.noise.empty()) {
        return config;
    }
    for (const auto& [key, noise] :
         analysis::past_noises_in(HistorySource{.db = request.db}.history(), request.search.settings)) {
        if (noise.is_logarithmic && noise.results >= config::Bisection::results_behind_noise) {
            config.noise[key->benchmark] = std::max(config.noise[key->benchmark], noise.on_scale);
        }
    }
    return config;
}

BisectionResult search_in_time(const BisectRequest& request) {
    const Deadline deadline(request.stop_after);
    const auto config = with_past_noise(request);
    const auto causes = workspace::causes_of(config);
    BisectionResult result{.is_paused = true, .start = config.start, .end = config.end, .signal = config.signal};
    const bool is_late = runs_out_of_time([&] {
        workspace::work_in(request.work, config, causes.ends(),
                           [&](workspace::Workbench& bench) { search(bench, causes, request, result); });
    });
    if (is_late) {
        if (!result.is_paused) {
            result.warnings.emplace_back("no time was left for the profile");
            return result;
        }
        result.explanation = paused_sentence;
        result.config = request.config_file.empty() ? "" : read_file(request.config_file);
    }
    return result;
}

/// What searching one line of so many steps takes.
struct Cost {
    double builds = 0;
    double runs = 0;
    double runs_if_faint = 0;
};

Cost cost_of(std::size_t steps, const config::Bisection& config, const bisect::SearchOptions& search) {
    // With one checkout, the culprit and its parent are built in turn about this often for a clear change.
    const double confirming_visits = config.noise.empty() ? 4 : 2;
    constexpr double runs_at_ends = 4;
    const auto clear = bisect::outlook(steps, 4, search.confidence);
    const auto jobs = static_cast<double>(search.jobs);
    return {2 + jobs * std::ceil(clear.builds / std::log2(jobs + 1)) +
                (config.recipe.keep_builds ? 0 : confirming_visits),
            clear.runs + runs_at_ends, bisect::outlook(steps, 2, search.confidence).runs + runs_at_ends};
}

} // namespace

bool runs_out_of_time(const std::function<void()>& work) {
    try {
        work();
    } catch (const Interrupted&) {
        if (!Deadline::has_interrupted()) {
            throw;
        }
        return true;
    }
    return false;
}

void interruptible(const std::function<void()>& work) {
    const InterruptGuard guard;
    try {
        work();
    } catch (const Interrupted&) {
        console::note("Stopped. The same command goes on from here.");
        throw;
    }
}

void check_profiler(const config::Recipe& recipe, Explain explain) {
    if (explain == Explain::yes) {
        workspace::check_profiler(recipe);
    }
}

Explanation explain(const config::Bisection& config, workspace::WorkOptions work) {
    work.only_profiles = true;
    const auto ends = bisect::ends_of(config);
    workspace::require_buildable(ends, config);
    Explanation explanation;
    interruptible([&] {
        workspace::work_in(work, config, ends,
                           [&](workspace::Workbench& bench) { explanation = explain_revisions(bench, ends); });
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
    const auto values = config.values.empty()
                            ? ""
                            : "-" + text::digest(text::join(config.values, "\n") + config.recipe.run).substr(0, 8);
    return workspace::home_in(config_file.parent_path()) /
           fmt::format("{}-{}-{}{}", command, config.start.substr(0, 8), config.end.substr(0, 8), values);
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
    static_cast<void>(workspace::causes_of(config));
}

Labels plan(const BisectRequest& request) {
    const auto config = with_past_noise(request);
    const auto& recipe = config.recipe;
    const auto causes = workspace::causes_of(config);
    const auto& line = causes.lines[0];
    const auto steps = line.last();
    const auto commits = line.is_prebuilt() ? workspace::Clones(config).commits_in(line, {0, steps}).size() : steps;
    const bool installs = line.points[0].prebuilt.has_value();
    // The cause is taken to be the first. Between two prebuilt commits lie as many others as on average.
    const auto outer = cost_of(steps * causes.lines.size(), config, request.search);
    const auto inner =
        line.is_prebuilt() && recipe.can_build() ? cost_of(commits / steps, config, request.search) : Cost{};
    const auto number = [](double value) { return fmt::format("{:.0f}", value); };
    const bool has_values = line.axis.subject() == Subject::value;
    return {{"start", has_values ? line.at(0) : config.start},
            {"end", has_values ? line.at(steps) : config.end},
            {"commits", std::to_string(line.is_of_commits() ? commits : 0)},
            {"prebuilt", std::to_string(line.is_prebuilt() ? steps + 1 : 0)},
            {"values", std::to_string(config.values.size())},
            {"packages", std::to_string(has_values ? 0 : config.packages.size())},
            {"builds", number(installs ? inner.builds : outer.builds)},
            {"installs", number(installs ? outer.builds : 0)},
            {"runs", number(outer.runs + inner.runs)},
            {"runs_if_faint", number(outer.runs_if_faint + inner.runs_if_faint)},
            {"build", recipe.build},
            {"install", installs ? recipe.prebuilt.install : ""},
            {"run", recipe.run}};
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
    if (!request.db.empty() && !result.is_paused && !request.config.signal.empty()) {
        std::vector<Fact> facts;
        if (culprit.subject == Subject::commit && culprit.candidates.size() == 1) {
            facts.push_back({.topic = Topic::culprit, .value = culprit.commit.id});
        }
        decide({.db = request.db}, request.search.settings, request.config.signal, facts, Unknown::allowed,
               {{store::bisection_note, report::bisection_json(result, request.commit_url)}});
    }
    github::annotate(github::Severity::notice, "Bisection", report::bisection_title(result));
    github::add_summary(document.markdown(github::summary_limit));
    github::set_outputs({{"outcome", std::string(name(result.outcome))},
                         {"paused", result.is_paused ? "true" : "false"},
                         {"culprit", culprit.name()},
                         {"candidates", text::join(culprit.candidates, " ")},
                         {"result", (folder / "result.json").string()}});
    return result;
}

} // namespace regress::app
