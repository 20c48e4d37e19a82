#pragma once

#include "analysis/history/results.h"
#include "model/view.h"

namespace regress::analysis {

/// Says of each open step on which machines it shows, clearest first, and what the other machines that run its
/// benchmarks have measured across the same commits.
void add_machines(Listing& listing, const Results& results, const Timeline& timeline);

} // namespace regress::analysis
