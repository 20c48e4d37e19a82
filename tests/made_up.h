#pragma once

#include "analysis/levels/segment.h"
#include "simulation.h"

#include <cmath>

/// Single series with known levels, for the tests of what reads them.
namespace regress::made_up {

using Values = std::vector<double>;

inline constexpr stats::Resolution timing{.least = 0.01, .floor = 0.0005};

/// Stretches of results, each of a length and a level, that go 1% below it, onto it, and 1% above it in turn.
inline Values stretches(const std::vector<std::pair<std::size_t, double>>& parts) {
    Values values;
    for (const auto& [length, level] : parts) {
        for (std::size_t i = 0; i < length; ++i) {
            values.push_back(level * (0.99 + 0.01 * static_cast<double>(i % 3)));
        }
    }
    return values;
}

/// A step of any size, right before a run.
inline analysis::Proposal step_at(std::size_t onset) {
    return {.start_run = RunIndex(onset - 1), .onset_run = RunIndex(onset), .end_run = RunIndex(onset)};
}

/// One benchmark with a result in each run.
struct Benchmark {
    explicit Benchmark(const Values& values, const std::string& unit = "")
        : history{std::vector<RunInfo>(values.size()), {{simulation::key(0, unit)}}} {
        for (std::size_t run = 0; run < values.size(); ++run) {
            history.runs[run].commit = "c" + std::to_string(run);
            points().push_back({values[run], RunIndex(run)});
        }
    }

    [[nodiscard]] Key key() const { return history.series[0].key; }
    [[nodiscard]] std::vector<Point>& points() { return history.series[0].points; }

    [[nodiscard]] analysis::Segmentation segmented(const std::vector<analysis::Proposal>& proposed = {}) const {
        const Timeline timeline(history.runs);
        return analysis::segment(key(), history.series[0].points, {timeline, kind_of}, proposed, policy);
    }

    History history;
    std::function<std::uint32_t(RunIndex)> kind_of;
    config::Policy policy;
};

inline analysis::Segmentation segmented(const Values& values, const std::vector<analysis::Proposal>& proposed = {}) {
    return Benchmark(values).segmented(proposed);
}

} // namespace regress::made_up
