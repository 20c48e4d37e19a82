#pragma once

#include "stats/watch/suite_state.h"

namespace regress::stats {

/// Benchmarks that share their noise give the same evidence many times over. So the members are averaged into
/// one series, whose own history shows how far they move together by chance. Returns its log Bayes factor.
[[nodiscard]] double joint_evidence(const Cause& cause, const SuiteState& state, std::size_t tonight);

} // namespace regress::stats
