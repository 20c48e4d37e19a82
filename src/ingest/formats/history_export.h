#pragma once

#include "model/run.h"

namespace regress::ingest {

/// Fills in a run from the JSON text that `history export` gives its first row or record.
void read_run_details(const std::string& text, RunInfo& run);

} // namespace regress::ingest
