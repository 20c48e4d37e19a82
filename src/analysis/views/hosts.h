#pragma once

#include "model/history.h"
#include "model/levels.h"

#include <span>

/// Where a history's runs took place, as a chart shows it.
namespace regress::analysis {

/// What tells a machine's runs apart.
enum class ToldBy { host, cpu, results };

struct HostLegend {
    ToldBy told_by = ToldBy::results;
    std::vector<std::string> names;     ///< commonest first; never empty
    std::vector<std::uint32_t> entries; ///< for each run of the history, its place among the names
    /// For each run, a number that it shares with those of the same entry and the same kind of machine. Such runs
    /// mostly have the same factor in a series.
    std::vector<std::uint32_t> groups;
};

/// By the hosts' names if they recur, else by the recorded CPUs if they differ, else by the kinds that the results
/// show.
[[nodiscard]] HostLegend legend_of(const MachineRuns& machine, std::span<const RunInfo> runs);

/// A chart's factors, at only those results whose factor is not that of their group's previous one. All start at 1.
[[nodiscard]] std::vector<Chart::Factor> factor_changes(const Series& series, const Chart& chart,
                                                        const HostLegend& legend);

struct EnvironmentMark {
    RunIndex run;
    Difference difference;
};

/// The facts that took a value which they had not had lately. A pool's machines take turns, and that is no news.
[[nodiscard]] std::vector<EnvironmentMark> environment_marks(std::span<const RunInfo> runs);

} // namespace regress::analysis
