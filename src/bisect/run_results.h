#pragma once

#include "bisect/lab.h"

namespace regress::bisect {

/// Fills in a run's figures as the recipe's `measure` says, or why it has none.
void read_results(RunRecord& record, const runner::Finished& finished, const fs::path& output, const Lab& lab);

} // namespace regress::bisect
