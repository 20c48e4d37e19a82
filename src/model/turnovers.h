#pragma once

#include "model/twins.h"

#include <functional>

/// When the keys of one family stop, begin and come back.
namespace regress {

/// Calls `visit` for each run in which some keys begin, or come back after another key took over from them. It gives
/// the successions that it accepts. The lifetimes that it sees are those of one stint each.
void for_each_turnover(std::span<const Lifetime* const> family,
                       const std::function<std::vector<Succession>(const Turnover&)>& visit);

} // namespace regress
