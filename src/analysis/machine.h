#pragma once

#include "analysis/history.h"
#include "stats/suite.h"

namespace regress::analysis {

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

    /// A night is a run in which the machine took part.
    [[nodiscard]] const std::vector<std::size_t>& runs() const { return runs_; }
    [[nodiscard]] std::size_t night_of(std::size_t run) const { return nights_[run]; }

private:
    const History* history_;
    const config::Settings* settings_;
    std::vector<std::size_t> series_;
    std::vector<std::size_t> runs_;
    std::vector<std::uint32_t> nights_;
};

[[nodiscard]] std::vector<Machine> split_by_machine(const History& history, const config::Settings& settings);

/// One of several jobs that share a fleet. Every machine belongs to exactly one.
struct Shard {
    std::size_t index = 0;
    std::size_t count = 1;
    [[nodiscard]] bool holds(const SeriesKey& key) const;
};

} // namespace regress::analysis
