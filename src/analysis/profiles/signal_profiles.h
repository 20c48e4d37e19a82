#pragma once

#include "model/view.h"

namespace regress::analysis {

/// The summary of the profile that a run has for a series, if any.
using ProfileSource = std::function<std::optional<Profile>(RunIndex run, Key key)>;

/// Compares the profiles of the last runs before a signal with those of the first after it, each run as one repeat. It
/// takes the worst of its benchmarks that has profiles of the right kind on both sides.
[[nodiscard]] std::optional<SignalProfile> explain_signal(const SignalView& signal, const Listing& listing,
                                                          const ProfileSource& source);

} // namespace regress::analysis
