#pragma once

#include "model/comparison.h"

/// The rows that keep a gate from passing, and the settings that would let it judge them.
namespace regress::app {

/// Whether a row has an obstacle that still matters. A rise that the base's branch explains needs no direction.
[[nodiscard]] bool is_held_up(const Comparison& row);

/// The lines of a `regress.yaml` that give a setting to all rows which one obstacle holds up.
[[nodiscard]] std::string rules_to_settle(const ComparisonReport& findings, Obstacle obstacle,
                                          std::string_view setting);

} // namespace regress::app
