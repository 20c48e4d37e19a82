#pragma once

#include "model/explanation.h"

#include <span>

namespace regress::analysis {

/// Neither side is empty. `definitions` are the first lines of the functions that the diff between the two touches.
[[nodiscard]] Explanation explain(const Profiles& base, const Profiles& next, std::span<const std::string> definitions);

} // namespace regress::analysis
