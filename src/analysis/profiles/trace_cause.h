#pragma once

#include "analysis/profiles/profile_pair.h"

namespace regress::analysis {

/// The mechanism of PyTorch that accounts for the difference between two sides' traces, given an explanation that has
/// its step and its changes. In doubt there is none, since a wrong cause is worse than a list of kernels.
[[nodiscard]] std::optional<TraceCause> trace_cause(const Profiles& base, const Profiles& next, const ProfilePair& pair,
                                                    const Explanation& explanation);

} // namespace regress::analysis
