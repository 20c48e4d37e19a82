#pragma once

#include "config/bisection.h"

namespace regress::workspace {

/// The config with full ids for all its commits, those of nightly branches mapped to main, its prebuilt commits
/// listed, and its recipe checked.
[[nodiscard]] config::Bisection resolved(config::Bisection config, std::size_t jobs);

} // namespace regress::workspace
