#pragma once

#include "bisect/range.h"

namespace regress::bisect {

/// Says what is measured next and how much is left: on a terminal as a bar of the belief, else as a line for a log.
void show_step(const Lab& lab, const Range& range, const Posterior& posterior, const std::vector<std::size_t>& next,
               const SearchOptions& options);

} // namespace regress::bisect
