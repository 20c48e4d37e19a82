#include "analysis/baseline.h"

#include "analysis/machine.h"
#include "support/text.h"

#include <unordered_map>

namespace regress::analysis {
namespace {

// A dozen runs pin a level down far better than the branch's one run can be.
constexpr std::size_t most_runs = 12;

// The base's own result may be the first of a new level if it is this many times the noise away.
constexpr double apart_z = 4;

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

/// Adds a machine's levels as of run `base`, from runs no earlier than `oldest` that are of the kind of its latest.
/// Says whether every benchmark has such a run.
bool add_levels(Baseline& baseline, const Machine& machine, std::size_t oldest, std::size_t base) {
    const auto suite = machine.suite();
    const stats::Hindsight hindsight(suite);
    const auto is_alike = [&](const Point& point) {
        return point.run <= base && point.status == Status::ok &&
               hindsight.kinds()[machine.place_of(point.run)] == hindsight.kinds().back();
    };
    bool has_kind = true;
    for (std::size_t b = 0; b < machine.size(); ++b) {
        const auto& series = machine.series(b);
        auto& alike = baseline.history.series.emplace_back(Series{series.key}).points;
        std::ranges::copy_if(series.points, std::back_inserter(alike), is_alike);
        const auto own = std::ranges::find(series.points, base, &Point::run);
        if (own == series.points.end()) {
            continue;
        }
        auto& measurement =
            baseline.run.measurements.emplace_back(Measurement{series.key, own->value, {}, own->status});
        const auto readings = machine.readings(b);
        const auto last = static_cast<std::size_t>(
            std::ranges::find(readings, machine.place_of(base), &stats::Reading::run) - readings.begin());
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
             point != alike.rend() && point->run >= oldest && machine.place_of(point->run) >= readings[first].run &&
             measurement.trials.size() < most_runs;
             ++point) {
            measurement.trials.push_back({.centre = point->value});
        }
        has_kind &= !measurement.trials.empty();
        measurement.value = median(trial_centres(measurement));
    }
    return has_kind;
}

std::string note_on(const std::string& level, bool has_kind) {
    return level + ": up to 12 runs, on the same kind of machine." +
           (has_kind ? "" : " Some have no such run yet, and are judged against another kind.");
}

} // namespace

Baseline baseline_for(History history, const Run& next, const config::Settings& settings) {
    const auto base = history.runs.size() - 1;
    Baseline baseline{{history.runs.back()}, {history.runs}};
    append(history, next);
    bool has_kind = true;
    for (const auto& machine : split_by_machine(history, settings)) {
        has_kind &= add_levels(baseline, machine, 0, base);
    }
    baseline.note = note_on("The base is each benchmark's current level", has_kind);
    return baseline;
}

std::array<Baseline, 2> levels_between(const History& history, std::size_t earlier, const config::Settings& settings) {
    std::array sides{Baseline{{history.runs[earlier]}, {history.runs}},
                     Baseline{{history.runs.back()}, {history.runs}}};
    bool has_kind = true;
    std::size_t one_sided = 0;
    for (const auto& machine : split_by_machine(history, settings)) {
        const auto later = std::ranges::upper_bound(machine.runs(), earlier);
        if (later == machine.runs().begin() || later == machine.runs().end()) {
            ++one_sided;
            continue;
        }
        has_kind &= add_levels(sides[0], machine, 0, *std::prev(later));
        has_kind &= add_levels(sides[1], machine, earlier + 1, machine.runs().back());
    }
    sides[0].note =
        note_on("Each side is each benchmark's level at that revision", has_kind) +
        (one_sided == 0 ? "" : " Left out, with runs on only one side: " + text::count(one_sided, "machine") + ".");
    return sides;
}

} // namespace regress::analysis
