#pragma once

#include "ingest/grid.h"

namespace regress::ingest {

/// What each column of a plain table means.
struct TableLayout {
    using Column = std::optional<std::size_t>;
    Column time, commit, branch, run, benchmark, metric, unit, better;
    std::vector<std::size_t> outcomes;   ///< `status`, and others that say whether a row's run went well
    std::vector<std::size_t> values;     ///< `value` alone, or one for each benchmark or metric
    std::vector<std::size_t> dimensions; ///< columns that tell series apart
    std::vector<std::size_t> settings;   ///< those among the figures that do, such as `N`; they are the scope
    std::vector<std::size_t> facts;      ///< columns such as `env:cpu`, which describe the run's environment
    std::vector<std::size_t> conditions; ///< those that give its host, clock, temperature or throttling
    bool is_long = false;                ///< whether there is a `value` column
};

/// Throws if the table has no figures.
[[nodiscard]] TableLayout find_layout(const Grid& grid, const Input& input);

/// Each row's time: a date, or a number. Throws for a column of dates whose day and month cannot be told apart.
[[nodiscard]] std::vector<double> read_times(const Grid& grid, std::size_t column,
                                             std::span<const std::string_view> cells, DateOrder order);

} // namespace regress::ingest
