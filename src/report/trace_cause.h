#pragma once

#include "model/explanation.h"

namespace regress::report {

/// One sentence: "torch.compile recompiles on every step: compiling goes from 0 s to 85.0 ms a step."
[[nodiscard]] std::string cause_text(const TraceCause& cause, const Explanation& explanation);

} // namespace regress::report
