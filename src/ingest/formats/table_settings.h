#pragma once

#include "ingest/formats/table_columns.h"
#include "ingest/formats/table_layout.h"

namespace regress::ingest {

/// Why a column of numbers is a setting; empty if it is a result. `layout` has the columns before it.
///
/// Two things mark a setting. Tables give their settings before their results, and a person chooses a setting's values,
/// so that they are round, and the same for each benchmark and run.
[[nodiscard]] std::string_view why_a_setting(std::size_t column, const Grid& grid, const Sample& sample,
                                             const TableLayout& layout, ColumnSurvey& survey);

} // namespace regress::ingest
