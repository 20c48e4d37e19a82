#pragma once

#include "store/database.h"

namespace regress::app {

/// Databases of format 2 and refs of format 1 stored a model's figures, and the next format kept them until `nightly`
/// ran. This measures them from the runs that are still there, and takes out the benchmarks that never moved. Neither
/// settings nor the clock play a part, so clones that have the same runs make the same records.
void measure_old_figures(store::Database& database);

} // namespace regress::app
