#include "analysis/history.h"

#include "stats/robust.h"
#include "support/parallel.h"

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
