#pragma once

#include "analysis/profiles/profile_pair.h"

namespace regress::analysis {

/// What changed between two traces or summaries of kernels, largest first. Whatever is small or within the noise is
/// left out. In a trace of the CPU alone, operators stand for kernels.
[[nodiscard]] std::vector<TraceChange> trace_changes(const ProfilePair& pair);

} // namespace regress::analysis
