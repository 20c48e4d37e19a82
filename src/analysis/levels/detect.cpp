#include "analysis/levels/detect.h"

#include "analysis/levels/machine_levels.h"
#include "analysis/levels/samples.h"
#include "analysis/verdicts/ratios.h"
#include "support/parallel.h"

#include <atomic>

namespace regress::analysis {
namespace {

Chart chart_of(const Segmentation& series, std::span<const Point> points) {
    Chart chart;
    for (const auto& level : series.levels) {
        chart.levels.push_back({series.results[level.first].run, series.figure_of(level.value)});
    }
    ResultIndex result;
    for (const auto& point : points) {
        if (result == series.results.size() || series.results[result].run != point.run) {
            chart.apart.push_back(point.run); // a rerun of an old commit
            continue;
        }
        if (!level_stands_for(series, result)) {
            chart.apart.push_back(point.run);
        }
        if (series.offsets[result] != 0 && series.scale.is_logarithmic()) {
            chart.factors.push_back({point.run, series.scale.from(series.offsets[result])});
        }
        ++result;
    }
    return chart;
}

} // namespace

std::vector<SeriesFindings> detect(const History& history, const config::Settings& settings, Detail detail,
                                   const Progress& progress) {
    std::vector<SeriesFindings> all(history.series.size());
    std::atomic<std::size_t> done{0};
    const Timeline timeline(history.runs);
    const auto results = results_in(history);
    for (const auto& machine : split_by_machine(history, settings)) {
        const MachineLevels levels(machine, timeline);
        const auto runs =
            std::make_shared<MachineRuns>(MachineRuns{machine.runs(), std::vector<std::uint32_t>(history.runs.size())});
        for (const auto run : machine.runs()) {
            runs->kinds[run] = levels.origins().host_at(run).kind;
        }
        parallel_for(machine.size(), 16, [&](std::size_t b) {
            const auto series = levels.of(b);
            auto points = machine.series(b).points;
            std::erase_if(points, [](const Point& point) { return point.status != Status::ok; });
            auto& findings = all[machine.series_index(b)];
            findings = {.series = machine.series_index(b),
                        .key = machine.series(b).key,
                        .points = points.size(),
                        .noise = series.noise,
                        .min_effect = series.policy.min_effect,
                        .better = series.policy.better,
                        .machine = runs};
            for (auto change : series.changes) {
                if (is_hollow_move(change.episode, history.newest(), results, levels.origins())) {
                    continue;
                }
                // Users count the reruns too.
                change.first = ResultIndex(std::ranges::lower_bound(points, change.episode.onset_run, {}, &Point::run) -
                                           points.begin());
                change.episode.grounds.is_pool = levels.origins().kind_of != nullptr;
                findings.changes.push_back(change);
            }
            if (detail == Detail::chart) {
                findings.chart = chart_of(series, points);
            }
            if (progress) {
                progress(++done, all.size());
            }
        });
    }
    std::erase_if(all, [](const SeriesFindings& findings) { return findings.key == nullptr; });
    return all;
}

} // namespace regress::analysis
