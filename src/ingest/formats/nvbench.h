#pragma once

#include "ingest/formats/declared.h"

/// A benchmark of nvbench has a state for each device and each combination of its axes' values. A state's figures are
/// its summaries, in seconds, bytes and hertz. The JSON and the CSV spell them differently.
namespace regress::ingest::nvbench {

struct State {
    std::string device; ///< its model
    Labels axes;
    Labels details;              ///< words in columns that are no axes
    std::optional<Status> skip;  ///< nvbench writes a state that threw as skipped, too
    std::optional<double> time;  ///< the mean cold GPU time, or the CPU time of a benchmark that uses no GPU
    std::optional<double> noise; ///< the standard deviation of a sample, as a share of the time
    std::optional<double> samples;
    std::optional<double> batch_time;
    std::optional<double> items_per_second;
    std::optional<double> bytes_per_second;
    std::optional<double> clock;
    std::optional<double> clock_share; ///< of the card's default
};

/// Gathers the states of one file.
class States {
public:
    void add(Subject benchmark, const State& state);
    [[nodiscard]] Run finish();

private:
    Run run_;
    std::vector<double> clock_shares_;
};

} // namespace regress::ingest::nvbench
