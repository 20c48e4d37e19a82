#pragma once

#include "model/signal.h"

namespace regress::signals {

using AreDistinct = std::function<bool(const Signal&, const Signal&)>;

/// Clones that judge apart may give one episode to two signals, which come oldest first. This makes one of them, under
/// the older id, unless only the younger was confirmed. If they have different causes, the episode stays where it was
/// placed more exactly.
void merge_duplicates(std::vector<Signal>& signals, const Timeline& timeline, const AreDistinct& are_distinct);

} // namespace regress::signals
