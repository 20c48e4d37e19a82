#pragma once

#include "model/difference.h"
#include "model/run.h"

#include <span>

/// Which host a run had, and in what state. These facts are kept in its environment, but differ from run to run, so a
/// new value is no change of environment.
namespace regress {

inline constexpr const char* host_fact = "host"; ///< the host, or the card, as the results name it
inline constexpr const char* clock_fact = "clock_mhz";
inline constexpr const char* temperature_fact = "temperature_c";
inline constexpr const char* throttle_fact = "throttled"; ///< `no`, `yes`, or the reasons

[[nodiscard]] bool is_condition(const std::string& fact);

/// Empty if the run names none.
[[nodiscard]] std::string host_of(const RunInfo& run);

/// In MHz.
[[nodiscard]] std::optional<double> clock_of(const RunInfo& run);

/// The conditions that both runs recorded, and in which they differ.
[[nodiscard]] std::vector<Difference> condition_changes(const RunInfo& before, const RunInfo& after);

/// The conditions among an environment's facts.
[[nodiscard]] Labels conditions_in(const Labels& environment);

/// Sets an environment's conditions to those of its parts together, be they files, rows or samples: the host if they
/// name only one, the median clock and temperature in whole numbers, and every reason for which any was throttled.
void pool_conditions(Labels& environment, std::span<const Labels> parts);

} // namespace regress
