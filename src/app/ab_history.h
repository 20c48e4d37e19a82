#pragma once

#include "app/ab.h"

namespace regress::app {

/// Gives an A/B test what the history of its base's branch knows. That only saves runs, so a test goes on without one
/// that it cannot use. Gives the note that then says so, if any.
[[nodiscard]] std::string take_history(AbRequest& request);

} // namespace regress::app
