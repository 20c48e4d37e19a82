#pragma once

#include "workspace/causes.h"

namespace regress::workspace {

/// What is searched first: the only cause's line, or else the joints between the causes. It refers to `causes`.
[[nodiscard]] Range whole_range(const Causes& causes, const config::Bisection& config);

/// Searches for what moved one selection of the tests, from the whole range down to the innermost line.
[[nodiscard]] BisectionResult search_lines(Measurer& measurer, const Causes& causes, const Selection& tests,
                                           const SearchOptions& options, const Observer& observer);

} // namespace regress::workspace
