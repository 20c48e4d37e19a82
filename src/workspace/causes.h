#pragma once

#include "workspace/terms.h"

namespace regress::workspace {

/// Where commits are prebuilt, the repository's line has only those, and may reach to the next one beyond the range.
/// Throws if nothing changed, or if the range can be neither installed nor built.
[[nodiscard]] Causes causes_of(const config::Bisection& config);

/// Throws if the two sides are not prebuilt and the recipe has no `build`.
void require_buildable(const Sides& sides, const config::Bisection& config);

} // namespace regress::workspace
