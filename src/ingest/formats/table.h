#pragma once

#include "ingest/grid.h"

namespace regress::ingest {

/// The runs in a plain table, however it was written down. Nothing if it has no column of figures.
[[nodiscard]] std::optional<std::vector<Run>> read_table(Grid grid, const Input& input);

[[nodiscard]] bool is_markdown(const fs::path& name);

} // namespace regress::ingest
