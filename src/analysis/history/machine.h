#pragma once

#include "analysis/history/history.h"
#include "stats/detect/hindsight.h"

namespace regress::analysis {

/// Turns one series' points, in order, into the statistics' readings.
struct Gauge {
    Scale scale;
    Rounding rounding;

    [[nodiscard]] stats::Reading read(const Point& point);
};

[[nodiscard]] stats::Traits traits_of(const SeriesKey& key, const config::Policy& policy, double first_value);

[[nodiscard]] stats::Recorded recorded_by(const RunInfo& run);

/// The series that ran on one machine, less the ignored ones, in the form that the statistics take.
class Machine {
public:
    Machine(const History& history, const config::Settings& settings, std::vector<std::size_t> series);

    [[nodiscard]] stats::Suite suite() const;
    [[nodiscard]] std::size_t size() const { return series_.size(); }
    [[nodiscard]] std::size_t series_index(std::size_t benchmark) const { return series_[benchmark]; }
    [[nodiscard]] const Series& series(std::size_t benchmark) const { return history_->series[series_[benchmark]]; }
    [[nodiscard]] config::Policy policy(std::size_t benchmark) const {
        return settings_->policy(*series(benchmark).key);
    }
    [[nodiscard]] Scale scale(std::size_t benchmark) const {
        return {values_of(series(benchmark)), policy(benchmark).better};
    }
    [[nodiscard]] std::vector<stats::Reading> readings(std::size_t benchmark) const;

    /// The runs in which the machine took part, and a run's turn among them.
    [[nodiscard]] const std::vector<RunIndex>& runs() const { return runs_; }
    [[nodiscard]] stats::Turn turn_of(RunIndex run) const { return turns_[run]; }

private:
    const History* history_;
    const config::Settings* settings_;
    std::vector<std::size_t> series_;
    std::vector<RunIndex> runs_;
    std::vector<stats::Turn> turns_;
};

[[nodiscard]] std::vector<Machine> split_by_machine(const History& history, const config::Settings& settings);

} // namespace regress::analysis
