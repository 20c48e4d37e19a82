#pragma once

#include "ingest/reader.h"

namespace regress::ingest {

/// Reads what several harnesses printed into one log, as one run whose format is that of the first with results. A
/// line that looks like a result, and that no reader took, is warned of. There is no run for a file that
/// they know to hold no results.
[[nodiscard]] std::vector<Run> read_log(Input input, std::span<const Reader* const> readers);

} // namespace regress::ingest
