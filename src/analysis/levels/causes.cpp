#include "analysis/levels/causes.h"

#include "analysis/history/versions.h"
#include "analysis/nightly/nightly.h"
#include "signals/cause.h"
#include "signals/grouping.h"

namespace regress::analysis {

std::vector<ListedSignal> causes_of(const History& history, std::span<const SeriesFindings> findings,
                                    const config::Settings& settings) {
    const Timeline timeline(history.runs);
    std::map<std::tuple<const MachineRuns*, std::size_t, std::size_t>, Cause> known;
    std::map<const MachineRuns*, std::vector<std::size_t>> suite_sizes; // at each run
    for (const auto& series : findings) {
        auto& sizes = suite_sizes.try_emplace(series.machine.get(), history.runs.size()).first->second;
        std::ranges::for_each(history.series[series.series].points, [&](const Point& point) { ++sizes[point.run]; });
    }
    std::vector<Finding> all;
    for (const auto& series : findings) {
        for (const auto& change : series.changes) {
            const auto [cause, is_new] = known.try_emplace({series.machine.get(), change.start_run, change.end_run});
            if (is_new) {
                cause->second =
                    signals::cause_between(history.runs, series.machine->runs, change.start_run, change.end_run);
            }
            const auto version = version_between(history.successions, series.key, change.start_run, change.end_run);
            all.push_back({.episode = {.key = series.key,
                                       .kind = change.kind,
                                       .start_run = change.start_run,
                                       .onset_run = change.run,
                                       .end_run = change.end_run,
                                       .move = change.move,
                                       .noise = series.noise,
                                       .probability = change.probability,
                                       .is_slight = change.kind == Kind::drift},
                           .certain = true,
                           .previous_run = change.previous_run,
                           .cause = version ? Cause::environment : cause->second,
                           .version = version});
            all.back().suite_size = suite_sizes[series.machine.get()][change.run];
        }
    }
    std::vector<Signal> signals;
    signals::group(signals, std::move(all), history.runs.size() - 1, [](Key /*key*/) { return false; }, {timeline});
    std::vector<ListedSignal> causes;
    for (auto& signal : signals) {
        describe(causes.emplace_back(ListedSignal{std::move(signal)}), settings);
    }
    std::ranges::stable_sort(causes, std::greater{}, &Signal::onset_run);
    return causes;
}

} // namespace regress::analysis
