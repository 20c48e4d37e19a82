#pragma once

#include "ingest/grid.h"

/// What a table's cells say of a column whose title does not settle what it is.
namespace regress::ingest {

enum class Content { nothing, whole_numbers, numbers, words };

[[nodiscard]] inline bool holds_numbers(Content content) {
    return content == Content::whole_numbers || content == Content::numbers;
}

/// A few rows from all over a table, which show what each column holds.
class Sample {
public:
    explicit Sample(const Grid& grid);

    [[nodiscard]] Content content(std::size_t column) const { return contents_[column]; }
    [[nodiscard]] bool is_numeric(std::size_t column) const { return holds_numbers(contents_[column]); }
    [[nodiscard]] bool has_numbers_after(std::size_t column) const { return column + 1 < numbers_end_; }

    /// Those that are not blank.
    [[nodiscard]] Grid::Cells cells(std::size_t column) const;

private:
    std::vector<Grid::Cells> rows_;
    std::vector<Content> contents_;
    std::size_t numbers_end_ = 0; ///< past the last numeric column
};

/// How a column goes with the series that the other columns name.
struct Pattern {
    bool differs_within_run = false;
    bool is_one_for_run = true; ///< all series of a run have the same value
    bool takes_turns = false;   ///< from run to run, it keeps coming back to its values
    bool is_balanced = true;    ///< each of a series' values comes equally often, as in a sweep
    bool is_shared = false;     ///< several benchmarks or runs have just the same values
    bool is_restless = false;   ///< it has other values in most runs
    bool has_gaps = false;      ///< it is blank in some of a series' rows, and not in others
    bool is_named = true;       ///< it holds words such as `debug`
    bool is_bare = true;        ///< it holds numbers without a unit
    bool is_whole = true;
    bool is_round = true; ///< such as a person would choose: 100, 1500, 4096, 0.75
    bool has_fine_digits = false;
    bool spans_twofold = false;
    bool counts_up = false; ///< its numbers go from 0 or 1 in steps of one

    [[nodiscard]] bool tells_apart() const { return differs_within_run || takes_turns; }
    [[nodiscard]] bool is_sweep() const { return differs_within_run && is_balanced && spans_twofold; }
    [[nodiscard]] bool is_chosen_sweep() const { return is_shared || (is_sweep() && is_round); }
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
