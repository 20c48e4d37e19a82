#include "analysis/history/machine.h"

#include "model/conditions.h"
#include "model/timeline.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>

namespace regress::analysis {

stats::Reading Gauge::read(const Point& point) {
    const double per_unit = scale.distance(1, point.value);
    return {.value = scale.to(point.value),
            .error = std::min(1.0, per_unit * point.error),
            .resolution = std::min(rounding.coarsest(point.error > 0), per_unit * rounding.see(point.value)),
            .trial_spread = per_unit * point.trial_spread,
            .trials = point.trials};
}

stats::Traits traits_of(const SeriesKey& key, const config::Policy& policy, double first_value) {
    // A ratio of two timings cancels the machine out.
    const bool shares_machine = !is_countable(key) && first_value > 0 && !text::is_one_of(key.unit, {"x", "%"});
    return {std::log1p(policy.min_effect), shares_machine, is_countable(key), key.metric == "accuracy"};
}

stats::Recorded recorded_by(const RunInfo& run) {
    return {.cpu = number_for(cpu_of(run)), .host = number_for(host_of(run))};
}

Machine::Machine(const History& history, const config::Settings& settings, std::vector<std::size_t> series)
    : history_(&history), settings_(&settings), series_(std::move(series)) {
    std::vector<bool> took_part(history.runs.size());
    std::size_t found = 0;
    for (auto index = series_.begin(); index != series_.end() && found < took_part.size(); ++index) {
        for (const auto& point : history.series[*index].points) {
            if (!took_part[point.run]) {
                took_part[point.run] = true;
                ++found;
            }
        }
    }
    for (RunIndex run; run < took_part.size(); ++run) {
        turns_.emplace_back(runs_.size());
        if (took_part[run]) {
            runs_.push_back(run);
        }
    }
}

std::vector<stats::Reading> Machine::readings(std::size_t benchmark) const {
    const auto& one = series(benchmark);
    Gauge gauge{scale(benchmark), Rounding(*one.key)};
    std::vector<stats::Reading> result;
    result.reserve(one.points.size());
    for (const auto& point : one.points) {
        if (point.status == Status::ok) {
            result.emplace_back(gauge.read(point)).turn = turns_[point.run];
        }
    }
    return result;
}

stats::Suite Machine::suite() const {
    stats::Suite suite{{}, {}, [this](std::size_t benchmark) { return readings(benchmark); }};
    for (const auto run : runs_) {
        suite.runs.push_back(recorded_by(history_->runs[run]));
    }
    for (std::size_t b = 0; b < size(); ++b) {
        const auto& one = series(b);
        const auto first = std::ranges::find(one.points, Status::ok, &Point::status);
        suite.benchmarks.push_back(traits_of(*one.key, policy(b), first == one.points.end() ? 0 : first->value));
    }
    return suite;
}

std::vector<Machine> split_by_machine(const History& history, const config::Settings& settings) {
    std::map<std::string, std::vector<std::size_t>> groups;
    for (std::size_t i = 0; i < history.series.size(); ++i) {
        if (const auto& key = *history.series[i].key; !settings.policy(key).ignore) {
            groups[hardware_of(key)].push_back(i);
        }
    }
    std::vector<Machine> machines;
    for (auto& group : groups) {
        machines.emplace_back(history, settings, std::move(group.second));
    }
    return machines;
}

} // namespace regress::analysis
