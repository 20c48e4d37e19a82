#include "analysis/verdicts/baseline.h"

#include "analysis/history/machine.h"
#include "analysis/levels/levels.h"

#include <unordered_map>

namespace regress::analysis {
namespace {

void append(History& history, const Run& run) {
    std::unordered_map<Key, const Measurement*> measurements;
    for (const auto& measurement : run.measurements) {
        measurements[measurement.key] = &measurement;
    }
    for (auto& series : history.series) {
        if (measurements.contains(series.key)) {
            series.points.push_back(condense(*measurements[series.key], history.runs.size()));
        }
    }
    history.runs.push_back(run.info);
}

} // namespace

Baseline baseline_for(History history, const Run& next, const config::Settings& settings) {
    const auto base = history.runs.size() - 1;
    Baseline baseline{{history.runs.back()}, {history.runs}};
    append(history, next);
    bool lacks_kind = false;
    for (const auto& machine : split_by_machine(history, settings)) {
        const auto suite = machine.suite();
        const stats::Hindsight hindsight(suite);
        const auto is_alike = [&](const Point& point) {
            return point.run <= base && point.status == Status::ok &&
                   hindsight.kinds()[machine.place_of(point.run)] == hindsight.kinds().back();
        };
        for (std::size_t b = 0; b < machine.size(); ++b) {
            const auto& series = machine.series(b);
            auto& alike = baseline.history.series.emplace_back(Series{series.key}).points;
            std::ranges::copy_if(series.points, std::back_inserter(alike), is_alike);
            auto own = std::ranges::find(series.points, base, &Point::run);
            if (own == series.points.end()) {
                continue;
            }
            // One failure on main must not leave a benchmark that works on the branch unjudged.
            const auto worked = std::find_if(std::make_reverse_iterator(own + 1), series.points.rend(),
                                             [](const Point& point) { return point.status == Status::ok; });
            if (worked != series.points.rend() && series.points.back().run > base &&
                series.points.back().status == Status::ok) {
                own = std::prev(worked.base());
            }
            auto& measurement =
                baseline.run.measurements.emplace_back(Measurement{series.key, own->value, {}, own->status});
            const auto readings = machine.readings(b);
            const auto last = static_cast<std::size_t>(
                std::ranges::find(readings, machine.place_of(own->run), &stats::Reading::run) - readings.begin());
            if (last == readings.size()) {
                continue;
            }
            const auto fit = hindsight.fit(b, readings, suite.benchmarks[b]);
            const auto& levels = fit.segmentation.levels;
            const double miss = std::abs(readings[last].value - fit.machine[last] - levels[last]);
            auto first = last;
            while (first > 0 && levels[first - 1] == levels[last] &&
                   miss <= (suite.benchmarks[b].countable ? 0 : apart_z * fit.segmentation.scale)) {
                --first;
            }
            for (auto point = alike.rbegin();
                 point != alike.rend() && machine.place_of(point->run) >= readings[first].run &&
                 measurement.trials.size() < most_runs;
                 ++point) {
                measurement.trials.push_back({.centre = point->value});
            }
            lacks_kind |= measurement.trials.empty();
            measurement.value = median(trial_centres(measurement));
        }
    }
    baseline.note =
        std::string("The base is each benchmark's current level: up to 12 runs, on the same kind of machine.") +
        (lacks_kind ? " Some have no such run yet, and are judged against another kind." : "");
    return baseline;
}

} // namespace regress::analysis
