#include "analysis/detect.h"

#include "analysis/machine.h"
#include "stats/hindsight.h"
#include "support/console.h"
#include "support/parallel.h"

#include <atomic>

namespace regress::analysis {
namespace {

Change describe(const stats::ChangePoint& point, const Machine& machine, std::span<const stats::Reading> readings,
                const Scale& scale) {
    const auto run = [&](std::size_t index) { return machine.runs()[readings[index].night]; };
    const Move move =
        point.shape == stats::ChangeShape::variance
            ? Move{point.before, point.after, point.after / point.before - 1, {}, point.after > point.before}
            : scale.move(point.before, point.after, stats::normal_margin * point.error);
    return {
        static_cast<Kind>(point.shape), point.index, run(point.index), run(point.index - 1), run(point.range.first - 1),
        run(point.range.last),          move,        point.probability};
}

} // namespace

std::vector<SeriesFindings> detect(const History& history, const config::Settings& settings, Detail detail) {
    std::vector<SeriesFindings> all(history.series.size());
    std::atomic<std::size_t> done{0};
    for (const auto& machine : split_by_machine(history, settings)) {
        const auto suite = machine.suite();
        const stats::Hindsight hindsight(suite);
        parallel_for(machine.size(), 16, [&](std::size_t b) {
            const auto readings = machine.readings(b);
            const auto fit = hindsight.fit(readings, suite.benchmarks[b]).segmentation;
            const auto scale = machine.scale(b);
            auto& findings = all[machine.series_index(b)];
            const auto policy = machine.policy(b);
            findings = {machine.series_index(b), machine.series(b).key, readings.size(), fit.scale,
                        policy.min_effect,       policy.better};
            for (const auto& point : fit.changes) {
                const auto change = describe(point, machine, readings, scale);
                if (change.kind == Kind::variance || policy.reports(change.move.after - change.move.before)) {
                    findings.changes.push_back(change);
                }
            }
            for (const double level : detail == Detail::levels ? fit.levels : std::span<const double>()) {
                findings.levels.push_back(scale.from(level));
            }
            console::progress("Finding changes", ++done, all.size());
        });
    }
    std::erase_if(all, [](const SeriesFindings& findings) { return findings.key == nullptr; });
    return all;
}

} // namespace regress::analysis
