#include "analysis/views/causes.h"

#include "analysis/views/view.h"
#include "signals/cause.h"
#include "signals/grouping.h"

namespace regress::analysis {

std::vector<SignalView> causes_of(const History& history, std::span<const SeriesFindings> findings,
                                  const config::Settings& settings) {
    if (history.runs.empty()) {
        return {};
    }
    const Timeline timeline(history.runs);
    std::map<std::tuple<const MachineRuns*, RunIndex, RunIndex>, Cause> known;
    std::map<const MachineRuns*, std::vector<std::size_t>> suite_sizes; // at each run
    for (const auto& series : findings) {
        auto& sizes = suite_sizes.try_emplace(series.machine.get(), history.runs.size()).first->second;
        std::ranges::for_each(history.series[series.series].points, [&](const Point& point) { ++sizes[point.run]; });
    }
    std::vector<Finding> all;
    for (const auto& series : findings) {
        for (const auto& change : series.changes) {
            const auto& episode = change.episode;
            const auto [cause, is_new] = known.try_emplace({series.machine.get(), episode.start_run, episode.end_run});
            if (is_new) {
                cause->second =
                    signals::cause_between(history.runs, series.machine->runs, episode.start_run, episode.end_run);
            }
            auto& finding =
                all.emplace_back(Finding{.episode = episode, .certain = true, .previous_run = change.previous_run});
            finding.episode.is_slight = episode.kind == Kind::drift;
            finding.episode.grounds.suite_size = suite_sizes[series.machine.get()][episode.onset_run];
            signals::record_cause(finding, cause->second,
                                  history.successions.between(series.key, episode.start_run, episode.end_run));
        }
    }
    std::vector<Signal> signals;
    signals::group(signals, std::move(all), history.newest(), [](Key /*key*/) { return false; }, {timeline});
    std::vector<SignalView> causes;
    for (auto& signal : signals) {
        causes.push_back(
            view_of(std::move(signal), {.settings = settings, .timeline = timeline, .newest = history.newest()}));
    }
    std::ranges::stable_sort(causes, std::greater{}, &Signal::onset_run);
    return causes;
}

} // namespace regress::analysis
