#pragma once

#include "ingest/formats/declared.h"

/// AIPerf succeeds genai-perf, and keeps the shape of its exports: for each metric of a load test, a unit and some
/// statistics over the requests that succeeded.
namespace regress::ingest::aiperf {

struct Metric {
    std::string title; ///< its tag in the JSON, or its heading in the CSV; they have the same `letters`
    std::string unit;
    std::map<std::string, double> statistics; ///< by `avg`, `p99` and so on
};

struct LoadTest {
    Subject benchmark;
    std::vector<Metric> metrics;
    double listed_errors = 0; ///< the failed requests that are counted outside the metrics
    bool was_cut_short = false;
    double step = 0; ///< to which the file rounds, in each metric's own unit
};

/// Adds a test's results to a run.
void add_results(const LoadTest& test, Run& run, Declarations& declared);

/// Keeps the mean of a GPU's telemetry, if it is a condition of the run.
void add_telemetry(std::string_view title, std::optional<double> mean, RunInfo& run);

} // namespace regress::ingest::aiperf
