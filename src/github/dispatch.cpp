#include "github/dispatch.h"

#include "support/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace regress::github {
namespace {

// A runner may be lost twice, but a third failure is the recipe's.
constexpr std::ptrdiff_t most_failures = 3;

// Jobs of five hours, for the 120 hours that a config allows.
constexpr std::size_t most_jobs = 24;

std::string name_of(const Dispatcher::Job& job) {
    return "bisection-" + text::join(text::tokens(job.signal), "");
}

bool is_under_way(const std::vector<WorkflowRun>& runs) {
    return !std::ranges::all_of(runs, &WorkflowRun::is_over);
}

} // namespace

void Dispatcher::send_folder(const Job& job, const std::string& folder) {
    if (has_begun(job, comments_on(job))) {
        return;
    }
    if (!client_.options().dry_run) {
        write_file(options_.bisection_root / folder / "config.yaml", job.config);
    }
    dispatch({{"issue_name", folder}});
    say(job, fmt::format("The bisection `{}` has been started.", folder));
}

void Dispatcher::send_config(const Job& job, bool may_begin) {
    const auto comments = comments_on(job);
    const bool is_begun = has_begun(job, comments);
    if (has_marker(comments, "bisection") || has_marker(comments, "abandoned") || (!is_begun && !may_begin)) {
        return;
    }
    const auto runs = runs_of(job);
    const auto started = fmt::format("The bisection `{}` has been started", name_of(job));
    // A run shows a moment after its dispatch, so none at all is no reason for another.
    if (runs.empty() ? !is_begun : !is_under_way(runs)) {
        start_unless_spent(job, runs,
                           started + (runs.empty() ? "." : " again, since its job ended without an answer."));
    } else if (!is_begun) {
        say(job, started + ".");
    }
}

void Dispatcher::carry_on(const Job& job, std::size_t runs) {
    const auto status =
        fmt::format("The bisection `{}` ran out of time after {}", name_of(job), text::count(runs, "run"));
    if (options_.settings.bisection_workflow.empty() || !options_.settings.send_config || job.config.empty()) {
        say(job, status + ". The same command goes on from there.");
    } else if (const auto others = runs_of(job); !is_under_way(others)) {
        start_unless_spent(job, others, status + ", and goes on in another job.");
    }
}

bool Dispatcher::has_failed(const Job& job) {
    return std::ranges::any_of(runs_of(job), [](const WorkflowRun& run) { return run.is_over && !run.succeeded; });
}

std::vector<Item> Dispatcher::comments_on(const Job& job) {
    return job.issue.empty() ? std::vector<Item>{} : issues_.comments(job.issue);
}

bool Dispatcher::has_begun(const Job& job, const std::vector<Item>& comments) const {
    return has_marker(comments, "dispatched") || !issues_.recall(job.signal, "dispatched").empty();
}

std::vector<WorkflowRun> Dispatcher::runs_of(const Job& job) {
    auto runs = client_.dispatched_runs(options_.settings.bisection_workflow);
    std::erase_if(runs, [&](const WorkflowRun& run) { return run.title != name_of(job) || run.id == options_.run_id; });
    return runs;
}

void Dispatcher::start_unless_spent(const Job& job, const std::vector<WorkflowRun>& earlier,
                                    const std::string& status) {
    if (std::ranges::count(earlier, false, &WorkflowRun::succeeded) >= most_failures || earlier.size() >= most_jobs) {
        if (job.issue.empty()) {
            return;
        }
        issues_.keep_comment(job.issue, marker("abandoned", job.signal),
                             fmt::format("The bisection has no answer after {}, and is not started again. The logs of "
                                         "the workflow runs named `{}` say why.",
                                         text::count(earlier.size(), "job"), name_of(job)));
        return;
    }
    dispatch({{"issue_name", name_of(job)}, {"config", job.config}});
    say(job, status);
}

void Dispatcher::dispatch(const Labels& inputs) {
    client_.send("POST", fmt::format("actions/workflows/{}/dispatches", options_.settings.bisection_workflow),
                 dump({{"ref", options_.settings.ref}, {"inputs", inputs}}));
}

void Dispatcher::say(const Job& job, const std::string& status) {
    if (job.issue.empty()) {
        issues_.remember(job.signal, "dispatched", "yes");
        issues_.report(status.substr(0, status.size() - 1));
    } else {
        issues_.keep_comment(job.issue, marker("dispatched", job.signal), status);
    }
}

} // namespace regress::github
