#include "analysis/history.h"

#include "stats/robust.h"
#include "support/parallel.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>

namespace regress::analysis {

std::vector<double> trial_centres(const Measurement& measurement) {
    std::vector<double> centres;
    for (const auto& trial : measurement.trials) {
        centres.push_back(trial.centre);
    }
    return centres.empty() ? std::vector{measurement.value} : centres;
}

Point condense(const Measurement& measurement, std::size_t run) {
    Point point{.value = measurement.value, .run = static_cast<std::uint32_t>(run), .status = measurement.status};
    if (measurement.trials.empty()) {
        return point;
    }
    // A median's standard error is this many times a mean's.
    constexpr double median_error = 1.2533;
    double squares = 0;
    for (const auto& trial : measurement.trials) {
        squares += stats::square(median_error * trial.spread) / trial.count;
    }
    const auto centres = trial_centres(measurement);
    point.value = stats::median(centres);
    point.error = static_cast<float>(std::sqrt(squares) / stats::real(centres.size()));
    point.trial_spread = static_cast<float>(std::sqrt(stats::variance(centres)));
    point.trials = static_cast<std::uint16_t>(std::min<std::size_t>(centres.size(), UINT16_MAX));
    return point;
}

History build_history(std::vector<Run> runs) {
    std::vector<Key> keys;
    std::vector<std::uint32_t> places; // by key: first its number of points, then its series
    for (const auto& run : runs) {
        for (const auto& measurement : run.measurements) {
            const auto serial = measurement.key->serial;
            if (serial >= places.size()) {
                places.resize(2 * serial + 1);
            }
            if (places[serial]++ == 0) {
                keys.push_back(measurement.key);
            }
        }
    }
    std::ranges::sort(keys, key_less);
    History history;
    for (const auto* key : keys) {
        history.series.push_back({key});
        history.series.back().points.reserve(
            std::exchange(places[key->serial], static_cast<std::uint32_t>(history.series.size() - 1)));
    }
    // Each thread fills its own share of the series.
    const auto shares = keys.size() < 1000 ? 1 : std::min<std::size_t>(thread_count(), 4);
    parallel_for(shares, 1, [&](std::size_t share) {
        const auto first = keys.size() * share / shares;
        const auto end = keys.size() * (share + 1) / shares;
        for (std::size_t run = 0; run < runs.size(); ++run) {
            for (const auto& measurement : runs[run].measurements) {
                if (const auto place = places[measurement.key->serial]; place >= first && place < end) {
                    history.series[place].points.push_back(condense(measurement, run));
                }
            }
        }
    });
    history.runs.reserve(runs.size());
    for (auto& run : runs) {
        history.runs.push_back(std::move(run.info));
    }
    return history;
}

std::vector<double> values_of(const Series& series) {
    std::vector<double> values;
    values.reserve(series.points.size());
    for (const auto& point : series.points) {
        if (point.status == Status::ok) {
            values.push_back(point.value);
        }
    }
    return values;
}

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

std::vector<Difference> environment_changes(const RunInfo& before, const RunInfo& after) {
    std::vector<Difference> changes;
    for (const auto& [name, value] : after.environment) {
        if (const auto old = before.environment.find(name); old != before.environment.end() && old->second != value) {
            changes.push_back({name, old->second, value});
        }
    }
    return changes;
}

} // namespace regress::analysis
