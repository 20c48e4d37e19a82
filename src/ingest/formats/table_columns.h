#pragma once

#include "ingest/grid.h"

/// What a table's cells say of a column whose title does not settle what it is.
namespace regress::ingest {

/// How a column goes with the series that the other columns name.
struct Pattern {
    bool differs_within_run = false;
    bool takes_turns = false; ///< from run to run, it keeps coming back to its values
    bool is_balanced = true;  ///< each of a series' values comes equally often, as in a sweep
    bool is_shared = false;   ///< several benchmarks or runs have just the same values
    bool is_restless = false; ///< it has other values in most runs
    bool has_gaps = false;    ///< it is blank in some of a series' rows, and not in others
    bool is_named = true;     ///< it holds words such as `debug`
    bool is_bare = true;      ///< it holds numbers without a unit
    bool is_whole = true;
    bool is_round = true; ///< such as a person would choose: 100, 1500, 4096, 0.75
    bool has_fine_digits = false;
    bool spans_twofold = false;
};

/// How closely the times of one run's rows agree. A script that writes a row as each benchmark ends gives each its own.
enum class SameTime { exactly, to_the_day };

class ColumnSurvey {
public:
    /// `run_columns` are those in which the rows of one run agree, beside `time`.
    ColumnSurvey(const Grid& grid, std::optional<std::size_t> time, std::vector<std::size_t> run_columns);

    /// From now on, this column is a part of the series' names.
    void count_as_identity(std::size_t column) { identity_.push_back(column); }

    [[nodiscard]] Pattern pattern_of(std::size_t column, SameTime same = SameTime::exactly);

private:
    const Grid& grid_;
    std::optional<std::size_t> time_;
    std::vector<std::size_t> run_columns_;
    std::vector<std::size_t> identity_;
    std::vector<Grid::Cells> rows_; ///< of a large table, its first and its last
};

} // namespace regress::ingest
