#pragma once

#include "workspace/line.h"

namespace regress::workspace {

/// The config with full ids for all its commits, those of nightly branches mapped to main, and its recipe checked.
[[nodiscard]] config::Bisection resolved(config::Bisection config, std::size_t jobs);

/// Finds which repository moved the tests, if several changed; then the commits in it; and follows each culprit
/// into the branches that it merged, or its submodule.
[[nodiscard]] BisectionResult bisect(Measurer& measurer, const SearchOptions& options, const Observer& observer);

} // namespace regress::workspace
