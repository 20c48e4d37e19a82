#pragma once

#include "analysis/history/results.h"
#include "analysis/nightly/monitor.h"
#include "signals/life_cycle.h"

namespace regress::analysis {

/// A history as the signals read it.
struct Evidence {
    const signals::Context& context;
    const config::Settings& settings;
    Results results;
    const Successions& successions;
};

/// Shows the monitor a run, less the results that only measure an old commit again.
std::vector<Sighting> watch_run(Monitor& monitor, RunIndex run, std::span<const Result> results,
                                const Evidence& evidence);

/// One run's part in the signals. The monitor takes it in and says where series changed, the results say by how much,
/// the new episodes are grouped by cause, and those that stand are held against the run.
void judge_run(std::vector<Signal>& signals, Monitor& monitor, RunIndex run, std::span<const Result> results,
               const Evidence& evidence);

} // namespace regress::analysis
