#pragma once

#include "signals/life_cycle.h"

#include <span>

namespace regress::signals {

[[nodiscard]] std::string id_from(const std::string& text);

/// Gives a signal that was first observed on `run` an id that no other has.
void name(Signal& signal, RunIndex run, std::span<const Signal> others, const Context& context);

} // namespace regress::signals
