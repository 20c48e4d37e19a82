#pragma once

#include "model/findings.h"
#include "model/history.h"

namespace regress::analysis {

/// What people have decided, which outranks the statistics.
struct Triage {
    std::vector<Decision> decisions;
    std::vector<std::string> muted; ///< patterns of benchmarks that raise no signal tonight
};

/// Names a run in a way that later runs do not change. Decisions store it.
[[nodiscard]] std::string run_mark(const History& history, std::size_t run);

[[nodiscard]] Trace trace_of(const Signal& signal, const History& history);

/// Gives each signal its decision, and takes out the muted benchmarks. A decision whose id no signal has goes to
/// the signal that fits its trace, which takes that id again.
void apply_triage(const Triage& triage, const History& history, std::vector<Signal>& signals);

} // namespace regress::analysis
