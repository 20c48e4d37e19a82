#include "analysis/machine.h"

#include "support/text.h"

#include <algorithm>
#include <cmath>

namespace regress::analysis {

Machine::Machine(const History& history, const config::Settings& settings, std::vector<std::size_t> series)
    : history_(&history), settings_(&settings), series_(std::move(series)), nights_(history.runs.size()) {
    std::size_t found = 0;
    for (auto index = series_.begin(); index != series_.end() && found < nights_.size(); ++index) {
        for (const auto& point : history.series[*index].points) {
            found += 1 - std::exchange(nights_[point.run], 1);
        }
    }
    for (std::size_t run = 0; run < nights_.size(); ++run) {
        if (std::exchange(nights_[run], static_cast<std::uint32_t>(runs_.size())) != 0) {
            runs_.push_back(run);
        }
    }
}

std::vector<stats::Reading> Machine::readings(std::size_t benchmark) const {
    const auto& one = series(benchmark);
    const auto own_scale = scale(benchmark);
    Rounding rounding(*one.key);
    std::vector<stats::Reading> result;
    result.reserve(one.points.size());
    for (const auto& point : one.points) {
        if (point.status == Status::ok) {
            const double per_unit = own_scale.distance(1, point.value);
            result.push_back({nights_[point.run], own_scale.to(point.value), std::min(1.0, per_unit * point.error),
                              std::min(rounding.coarsest(point.error > 0), per_unit * rounding.see(point.value)),
                              per_unit * point.trial_spread, point.trials});
        }
    }
    return result;
}

stats::Suite Machine::suite() const {
    stats::Suite suite{runs_.size(), {}, [this](std::size_t benchmark) { return readings(benchmark); }};
    for (std::size_t b = 0; b < size(); ++b) {
        const auto& one = series(b);
        const bool countable = is_countable(*one.key);
        const auto first = std::ranges::find(one.points, Status::ok, &Point::status);
        const bool positive = first != one.points.end() && first->value > 0;
        // A ratio of two timings cancels the machine out.
        const bool feels_machine = !countable && positive && !text::is_one_of(one.key->unit, {"x", "%"});
        suite.benchmarks.push_back({std::log1p(policy(b).min_effect), feels_machine, countable});
    }
    return suite;
}

std::vector<Machine> split_by_machine(const History& history, const config::Settings& settings) {
    std::map<std::string, std::vector<std::size_t>> groups;
    for (std::size_t i = 0; i < history.series.size(); ++i) {
        if (const auto& key = *history.series[i].key; !settings.policy(key).ignore) {
            groups[machine_of(key)].push_back(i);
        }
    }
    std::vector<Machine> machines;
    for (auto& group : groups) {
        machines.emplace_back(history, settings, std::move(group.second));
    }
    return machines;
}

bool Shard::holds(const SeriesKey& key) const {
    return count == 1 || std::stoull(text::digest(machine_of(key)).substr(0, 8), nullptr, 16) % count == index;
}

} // namespace regress::analysis
