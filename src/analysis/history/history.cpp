#include "analysis/history/history.h"

#include "model/conditions.h"
#include "model/settle.h"
#include "support/parallel.h"

#include <algorithm>
#include <cmath>

namespace regress::analysis {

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
        for (RunIndex run; run < runs.size(); ++run) {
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
    return settle_identity(std::move(history));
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

std::vector<Result> results_of(const History& history, RunIndex run) {
    std::vector<Result> results;
    results.reserve(history.series.size());
    for (const auto& [key, points] : history.series) {
        // Most series have a point in every run.
        const auto point = run < points.size() && points[run].run == run
                               ? points.begin() + static_cast<std::ptrdiff_t>(run.value())
                               : std::ranges::lower_bound(points, run, {}, &Point::run);
        if (point != points.end() && point->run == run) {
            results.push_back({key, *point});
        }
    }
    return results;
}

std::vector<Difference> environment_changes(const History& history, const Episode& episode) {
    const auto& start = history.runs[episode.start_run];
    const auto& end = history.runs[episode.end_run];
    auto changes = regress::environment_changes(start, end);
    std::ranges::move(history.successions.between(episode.key, episode.start_run, episode.end_run).differences,
                      std::back_inserter(changes));
    std::ranges::move(condition_changes(start, end), std::back_inserter(changes));
    return changes;
}

} // namespace regress::analysis
