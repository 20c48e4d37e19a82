#pragma once

#include "config/bisection.h"
#include "model/revision.h"

namespace regress::bisect {

/// The config's start and end. Both are prebuilt or neither is, since the two sorts of build may differ by themselves.
[[nodiscard]] Sides ends_of(const config::Bisection& config);

/// The same revision at another commit, prebuilt.
[[nodiscard]] Revision prebuilt_at(Revision revision, const std::string& commit, const config::Bisection& config);

/// Its value, or the start of its commit.
[[nodiscard]] std::string short_name(const Revision& revision);

/// The start of its commit, and then its other parts.
[[nodiscard]] std::string full_name(const Revision& revision);

} // namespace regress::bisect
