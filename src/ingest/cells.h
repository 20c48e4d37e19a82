#pragma once

#include "ingest/grid.h"
#include "support/csv.h"

namespace regress::ingest {

/// Lines, except that a quoted cell may run over several. Blank rows and comments are left out.
[[nodiscard]] std::vector<Grid::Row> split_rows(std::string_view text);

/// The number of cells up to the last that is not empty.
[[nodiscard]] std::size_t filled_width(std::string_view row, char separator);

/// The separator that gives the most rows one width. A decimal comma splits the rows but not their header, and a
/// comma in a name splits few, so the others win a tie.
[[nodiscard]] char likeliest_separator(std::span<const Grid::Row> rows);

} // namespace regress::ingest
