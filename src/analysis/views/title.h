#pragma once

#include "model/view.h"

namespace regress::analysis {

/// One line without markup: "resnet50 got worse: +5.2%". The view has its cause, and its episodes are in order.
[[nodiscard]] std::string title_of(const SignalView& signal);

} // namespace regress::analysis
