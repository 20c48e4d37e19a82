#pragma once

#include "ingest/grid.h"
#include "ingest/identity.h"

namespace regress::ingest {

/// Whether a table has these columns, and none that would make it a plain table of several runs.
[[nodiscard]] bool is_export_with(const Input& input, std::initializer_list<std::string_view> titles);

/// A harness's own CSV export as a list of objects, to be read as its JSON is. Empty cells are left out. In the columns
/// for which `is_figure` holds, cells become numbers, in seconds or bytes if they or their title have a unit. Those of
/// a table with commas between its cells may be known to have the decimal mark `beside_commas`.
[[nodiscard]] std::vector<Json> csv_records(const Input& input,
                                            const std::function<bool(const std::string&)>& is_figure,
                                            DecimalMark beside_commas = DecimalMark::unknown);

/// A row's cells whose titles start so, by the rest of their titles.
[[nodiscard]] Labels with_prefix(const Json& row, std::string_view prefix);

/// Drops the runs that came from such an export, where the JSON of the same results lies beside it.
void drop_exports(std::vector<Run>& runs);

} // namespace regress::ingest
