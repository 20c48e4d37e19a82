#pragma once

#include "bisect/range.h"

namespace regress::bisect {

/// The config with full ids for all its commits, those of nightly branches mapped to main, and its recipe checked.
[[nodiscard]] config::Bisection resolved(config::Bisection config, std::size_t jobs);

/// Finds which repository moved the tests, if several changed; then the commits in it; and follows each culprit
/// into its merged branch or its submodule.
[[nodiscard]] BisectionResult bisect(Lab& lab, const SearchOptions& options, const config::Settings& settings);

} // namespace regress::bisect
