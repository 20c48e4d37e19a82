#pragma once

#include "model/profile.h"

namespace regress::analysis {

/// The mean of some profiles, in a size to keep for every night: the costliest stacks whole, the next with only their
/// operator or caller, and the rest as one. Totals stay exact.
[[nodiscard]] Profile summary_of(const Profiles& profiles);

/// Stands for the functions that a summary leaves out.
constexpr const char* other_functions = "(others)";

} // namespace regress::analysis
