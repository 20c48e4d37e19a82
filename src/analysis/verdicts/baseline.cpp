#include "analysis/verdicts/baseline.h"

#include "analysis/levels/machine_levels.h"
#include "analysis/levels/samples.h"
#include "analysis/verdicts/verdicts.h"
#include "model/wording.h"

#include <fmt/format.h>

namespace regress::analysis {
namespace {

void append(History& history, const Run& run) {
    std::unordered_map<Key, const Measurement*> measurements;
    for (const auto& measurement : run.measurements) {
        measurements[measurement.key] = &measurement;
    }
    for (auto& series : history.series) {
        if (measurements.contains(series.key)) {
            series.points.push_back(condense(*measurements[series.key], RunIndex(history.runs.size())));
        }
    }
    history.runs.push_back(run.info);
}

/// A benchmark's point in the base's run; null if it has none.
const Point* base_point(std::span<const Point> points, RunIndex base) {
    const auto own = std::ranges::find(points, base, &Point::run);
    if (own == points.end()) {
        return nullptr;
    }
    // One failure on main must not leave a benchmark that works on the branch unjudged.
    const auto worked = std::find_if(std::make_reverse_iterator(own + 1), points.rend(),
                                     [](const Point& point) { return point.status == Status::ok; });
    const bool works_on_branch = points.back().run > base && points.back().status == Status::ok;
    return worked != points.rend() && works_on_branch ? &*worked : &*own;
}

} // namespace

Baseline baseline_for(History history, const Run& next, const config::Settings& settings) {
    const auto base = history.newest();
    Baseline baseline{{history.runs.back()}};
    append(history, next);
    const Timeline timeline(history.runs);
    bool lacks_kind = false;
    for (const auto& machine : split_by_machine(history, settings)) {
        const MachineLevels levels(machine, timeline);
        const auto host = levels.origins().host_at(machine.runs().back());
        for (std::size_t b = 0; b < machine.size(); ++b) {
            const auto& [key, points] = machine.series(b);
            const auto* own = base_point(points, base);
            if (own == nullptr) {
                continue;
            }
            auto& measurement = baseline.run.measurements.emplace_back(Measurement{key, own->value, {}, own->status});
            if (own->status != Status::ok) {
                continue;
            }
            const auto series = levels.of(b, base);
            const auto newest = series.newest();
            for (const double value : sample_at(series, newest, host)) {
                measurement.trials.push_back({.centre = value});
            }
            measurement.value = median(trial_centres(measurement));
            baseline.noises[key] = past_noise_of(series);
            if (series.is_outlier[newest]) {
                baseline.strays[key] = series.figure_of(series.values[newest], offset_of(series, host));
            }
            lacks_kind |= std::ranges::count(series.hosts, host.kind, &stats::Host::kind) == 0;
        }
    }
    baseline.note = "The base is each benchmark's current level: up to 12 runs, on the same kind of machine.";
    if (lacks_kind) {
        baseline.note += " Some have no such run yet, and are judged against another kind.";
    }
    return baseline;
}

void allow_for_strays(std::span<Comparison> rows, const Baseline& baseline) {
    // The base's newest result has made a move if it leaves less than a third of it.
    constexpr double most_of_move = 2.0 / 3;
    for (auto& row : rows) {
        const auto stray = baseline.strays.find(row.key);
        const bool is_called = row.verdict == Verdict::regressed || row.verdict == Verdict::improved;
        if (!is_called || stray == baseline.strays.end() || share_kept(row.move, stray->second) < most_of_move) {
            continue;
        }
        leave_unjudged(
            row,
            fmt::format("the base's newest result moved too, to {}, and it is too early to say if that lasts",
                        human(stray->second, row.key)),
            row.move.worse ? Obstacle::unsettled : Obstacle::none);
    }
}

} // namespace regress::analysis
