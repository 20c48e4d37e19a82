#pragma once

#include "model/difference.h"
#include "model/run.h"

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

} // namespace regress
