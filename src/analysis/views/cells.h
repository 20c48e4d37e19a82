#pragma once

#include "model/history.h"
#include "model/levels.h"

/// Whether a series moved between two runs. The page's reader chooses them, so the answers for all pairs are prepared
/// here. They are given for pairs of levels, since pairs of runs would be too many.
namespace regress::analysis {

struct CellTable {
    /// For each level, and within that for each earlier one: whether the series moved from one to the other.
    std::vector<bool> has_moved;
    /// For each run that its chart shows apart, the level that is nearest to the result. A move counts only if it holds
    /// for that level too. Nothing where the result is too near its own level to matter.
    std::vector<std::optional<std::size_t>> nearest_levels;

    /// Two results may each be near enough to one level, and yet far from each other. Against a result outside these
    /// bounds, on the usual host, no level may hide the newest one.
    struct Newest {
        RunIndex run;
        double low = 0;
        double high = 0;
    };
    std::optional<Newest> newest;
};

/// `findings` has its chart.
[[nodiscard]] CellTable cell_table(const Series& series, const SeriesFindings& findings);

} // namespace regress::analysis
