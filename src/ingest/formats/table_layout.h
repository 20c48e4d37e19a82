#pragma once

#include "ingest/grid.h"

/// The one place in which a plain table is guessed: from its titles, its cells and the settings' `columns`.
namespace regress::ingest {

/// What each column of a plain table means.
struct TableLayout {
    using Column = std::optional<std::size_t>;
    using Columns = std::vector<std::size_t>;

    /// What the titles over the figures are, in a sheet that gains a column with each run.
    enum class Across { no_runs, dates, commits };

    Column time, commit, branch, run, version, benchmark, metric, unit, better, value;
    Columns outcomes;               ///< `status`, and others that say whether a row's run went well
    Columns values;                 ///< `value`, or one for each benchmark, metric or run
    Columns dimensions;             ///< columns that tell series apart
    Columns settings;               ///< those among the figures that do, such as `N`; they are the scope
    Columns facts;                  ///< columns such as `env:cpu`, which describe the run's environment
    Columns conditions;             ///< those that give its host, clock, temperature or throttling
    Columns trials;                 ///< rows that differ in these come from separate processes
    Columns iterations;             ///< these number the repeats within a process
    bool doubts_iterations = false; ///< they may number the stages of a job instead
    Across across = Across::no_runs;
    std::vector<Field> fields; ///< for each column

    /// Whether the rows say what was measured, and not the titles.
    [[nodiscard]] bool is_long() const { return value || across != Across::no_runs; }
    [[nodiscard]] bool names_rows() const { return benchmark || metric || !dimensions.empty() || !settings.empty(); }
};

/// It has no `values` if the table has no figures.
[[nodiscard]] TableLayout find_layout(const Grid& grid, const Input& input);

/// The times in a column's cells, or without one in titles: dates, or numbers. Throws for dates whose day and month
/// cannot be told apart.
[[nodiscard]] std::vector<double> read_times(const Grid& grid, TableLayout::Column column,
                                             std::span<const std::string_view> cells, DateOrder order);

} // namespace regress::ingest
