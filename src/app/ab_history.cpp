#include "app/ab_history.h"

#include "analysis/levels/segment.h"
#include "app/fork.h"
#include "bisect/ab_rows.h"
#include "model/environment.h"
#include "runner/this_machine.h"

#include <fmt/format.h>

namespace regress::app {
namespace {

/// Whether a history's newest results name no other processor than that of the runs to come.
bool is_of_this_machine(const History& history, const AbRequest& request) {
    const auto here = cpu_of({.environment = runner::this_machine()});
    const auto newest = std::span(history.runs).last(std::min(history.runs.size(), analysis::recent_results));
    return request.config.recipe.runner == config::Runner::local &&
           std::ranges::all_of(newest, [&](const RunInfo& run) { return cpu_of(run).empty() || cpu_of(run) == here; });
}

/// The benchmarks of the base's run that the change can reach; none if that is all of them.
std::vector<std::string> benchmarks_reached(const History& history, const config::Settings& settings) {
    std::set<std::string> reached;
    bool spares_some = false;
    for (const auto& series : history.series) {
        const bool is_ignored = settings.policy(*series.key).ignore;
        spares_some |= is_ignored;
        if (!is_ignored && series.key->benchmark != bisect::whole_command &&
            series.points.back().run == history.newest()) {
            reached.insert(series.key->benchmark);
        }
    }
    return spares_some ? std::vector(reached.begin(), reached.end()) : std::vector<std::string>{};
}

} // namespace

std::string take_history(AbRequest& request) {
    History history;
    try {
        auto database = open_history(request.history.db, store::Access::read, request.settings);
        database.read([&] {
            history = store::history(database, fork_of(request.history.branch(database), {.commit = request.config.end},
                                                       request.config.recipe.repo)
                                                   .runs);
        });
    } catch (const Error& error) {
        return fmt::format("Both sides were measured, since the history is of no use yet: {}.", error.what());
    }
    if (request.settings.changed_files && request.config.tests.empty()) {
        request.config.tests = benchmarks_reached(history, request.settings);
    }
    auto& options = request.options;
    options.past = analysis::baseline_for_pairs(history, request.settings);
    options.is_past_alike = bisect::aim_of(options) == bisect::Aim::losses && is_of_this_machine(history, request) &&
                            options.past->is_telling();
    return options.is_past_alike ? ""
                                 : "Both sides were measured, since the history is short, noisy or of other machines.";
}

} // namespace regress::app
