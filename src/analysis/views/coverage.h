#pragma once

#include "model/history.h"
#include "model/levels.h"

#include <span>

/// For which runs a series or a machine has something to say. Machines measure different commits, so a run without an
/// outcome of its own takes that of the next runs of its commit, or else the latest one before it. That one lapses
/// after twice the longest recent pause.
namespace regress::analysis {

/// Both ends are in it.
struct RunSpan {
    RunIndex first;
    RunIndex last;
};

/// The runs for which no outcome of the series stands, in order.
[[nodiscard]] std::vector<RunSpan> gaps_of(const Series& series, std::span<const RunInfo> runs);

/// Whether an outcome of the series stands for the newest run.
[[nodiscard]] bool still_reports(const Series& series, std::span<const RunInfo> runs);

/// A series with a result or two in a longer history shows nothing.
[[nodiscard]] bool is_sparse(const SeriesFindings& series, const History& history);

struct MachineReport {
    std::string name;
    RunIndex last_run;
    bool is_silent = false; ///< whether that run has lapsed
};

/// Every machine that the results name, in the order of the names.
[[nodiscard]] std::vector<MachineReport> machine_reports(const History& history,
                                                         std::span<const SeriesFindings> findings);

} // namespace regress::analysis
