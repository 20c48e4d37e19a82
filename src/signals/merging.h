#pragma once

#include "model/signal.h"

namespace regress::signals {

/// Clones that judge apart may give one episode to two signals. This makes one of them, under the id of the one that
/// comes first, which is the older. If they have different causes, the episode stays where it was placed more exactly.
void merge_duplicates(std::vector<Signal>& signals, const Timeline& timeline);

} // namespace regress::signals
