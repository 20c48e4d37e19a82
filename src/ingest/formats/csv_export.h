#pragma once

#include "ingest/grid.h"
#include "ingest/identity.h"

namespace regress::ingest {

/// Whether a table has these columns, and none that would make it a plain table of several runs.
[[nodiscard]] bool is_export_with(const Input& input, std::initializer_list<std::string_view> titles);

/// The columns that a harness's reader asks for, as the harness spells their titles.
struct Titles {
    std::vector<std::string_view> figures;
    std::vector<std::string_view> others;
    bool has_counters = false;                        ///< every column that is not among `others` is a figure
    DecimalMark beside_commas = DecimalMark::unknown; ///< where it is known for tables with commas between their cells
};

/// A harness's own CSV export as a list of objects, to be read as its JSON is. Titles in another case or spacing get
/// the harness's spelling, and an empty cell is null. Figures become numbers, in seconds or bytes if they or their
/// title have a unit.
[[nodiscard]] std::vector<Json> csv_records(const Input& input, const Titles& known);

/// A row's cells whose titles start so, by the rest of their titles.
[[nodiscard]] Labels with_prefix(const Json& row, std::string_view prefix);

/// Where a harness wrote the same results to two files, drops the runs of the one that says less. That is mostly such
/// an export, beside the JSON.
void drop_exports(std::vector<Run>& runs);

} // namespace regress::ingest
