#pragma once

#include "model/history.h"

#include <functional>

namespace regress::analysis {

/// A series' newest results in the runs from `first` to `last`: at most `most`, oldest first, and all with a value.
using Results = std::function<std::vector<Point>(Key key, RunIndex first, RunIndex last, std::size_t most)>;

[[nodiscard]] Results results_in(const History& history);

} // namespace regress::analysis
