#pragma once

#include "ingest/formats/table_layout.h"

/// Which of a table's rows came from one process. Iterations share their process's luck, so they count as one trial.
namespace regress::ingest {

struct RowOfRun {
    const Grid::Row* row = nullptr;
    std::size_t results = 0; ///< how many of the run's measurements it gave
};

/// Makes one trial of each process's rows. Where no column says, the rows of a benchmark that follow each other are
/// one process, and get `Flaw::unnumbered`.
void gather_trials(Run& run, std::span<const RowOfRun> rows, const Grid& grid, const TableLayout& layout);

/// Marks the series that a table repeats in rows which it took for runs, though they are of one commit and one day.
void mark_unnumbered_runs(std::span<Run> runs, const TableLayout& layout);

} // namespace regress::ingest
