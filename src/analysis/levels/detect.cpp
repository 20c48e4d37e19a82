#include "analysis/levels/detect.h"

#include "analysis/levels/chart.h"
#include "analysis/verdicts/ratios.h"
#include "stats/detect/hindsight.h"
#include "support/parallel.h"

#include <atomic>
#include <unordered_map>

namespace regress::analysis {
namespace {

/// A change point with the figures of the results on its two sides, if they show it.
std::optional<Change> measured(const stats::ChangePoint& point, std::span<const Point> points, const KindOf& kind_of,
                               const config::Policy& policy) {
    const auto part = [&](stats::Stretch stretch) {
        return std::vector(&points[stretch.first], &points[stretch.last] + 1);
    };
    Episode episode{.kind = static_cast<Kind>(point.kind)};
    measure(episode, sides_of(part(point.earlier), part(point.later), kind_of), policy.better);
    if (!is_shown(episode, point.after - point.before, policy)) {
        return std::nullopt;
    }
    const auto run = [&](std::size_t index) { return points[index].run; };
    return Change{
        episode.kind,          point.index,  run(point.index), run(point.index - 1), run(point.range.first - 1),
        run(point.range.last), episode.move, point.probability};
}

void expect_signals(stats::Hindsight& hindsight, const Machine& machine, std::span<const ListedSignal> signals) {
    std::unordered_map<Key, std::size_t> benchmarks;
    for (std::size_t b = 0; b < machine.size() && !signals.empty(); ++b) {
        benchmarks[machine.series(b).key] = b;
    }
    for (const auto& signal : signals) {
        for (const auto& episode : signal.episodes) {
            if (signal.certain && episode.kind == Kind::step && episode.start_run < episode.end_run &&
                benchmarks.contains(episode.key)) {
                hindsight.expect_step(benchmarks[episode.key],
                                      {machine.place_of(episode.start_run + 1), machine.place_of(episode.end_run)});
            }
        }
    }
}

} // namespace

std::vector<SeriesFindings> detect(const History& history, const config::Settings& settings, Detail detail,
                                   std::span<const ListedSignal> signals, const Progress& progress) {
    std::vector<SeriesFindings> all(history.series.size());
    std::atomic<std::size_t> done{0};
    const auto results = results_in(history);
    for (const auto& machine : split_by_machine(history, settings)) {
        const auto suite = machine.suite();
        stats::Hindsight hindsight(suite);
        expect_signals(hindsight, machine, signals);
        const auto own =
            std::make_shared<MachineRuns>(MachineRuns{machine.runs(), std::vector<std::uint32_t>(history.runs.size())});
        for (std::size_t place = 0; place < machine.runs().size(); ++place) {
            own->kinds[machine.runs()[place]] = hindsight.kinds()[place];
        }
        const bool is_pool =
            std::ranges::adjacent_find(hindsight.kinds(), std::not_equal_to{}) != hindsight.kinds().end();
        const auto kind_of = is_pool ? KindOf([&](std::size_t run) { return own->kinds[run]; }) : KindOf();
        parallel_for(machine.size(), 16, [&](std::size_t b) {
            const auto whole = hindsight.fit(b, machine.readings(b), suite.benchmarks[b]);
            const auto& fit = whole.segmentation;
            auto points = machine.series(b).points;
            std::erase_if(points, [](const Point& point) { return point.status != Status::ok; });
            const auto policy = machine.policy(b);
            auto& findings = all[machine.series_index(b)];
            findings = {machine.series_index(b), machine.series(b).key, points.size(), fit.scale,
                        policy.min_effect,       policy.better};
            findings.machine = own;
            for (const auto& point : fit.changes) {
                if (const auto change = measured(point, points, kind_of, policy)) {
                    findings.changes.push_back(*change);
                }
            }
            findings.recent_noise = recent_noise(whole.values, fit.levels);
            if (detail == Detail::chart) {
                findings.chart = chart_of(readings_of(points, machine.scale(b), whole.machine, own->kinds), findings);
            }
            for (auto* changes : {&findings.changes, &findings.chart.changes}) {
                std::erase_if(*changes, [&](const Change& change) {
                    return change.kind != Kind::variance &&
                           is_hollow_gain(*findings.key, change.move, results, change.run, history.runs.size());
                });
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
