#pragma once

#include "config/bisection.h"
#include "model/gate.h"

/// What a gate takes from the change that it judges, and what it must not.
namespace regress::app {

/// Whether this is a job for a pull request that has the accepting label.
[[nodiscard]] bool has_accepting_label();

/// In a job for a pull request, the commit that it would be merged into, if the working folder's clone has that.
[[nodiscard]] std::string base_of_pull_request();

/// Where a change edits the working folder's regress.yaml, the base's says how to judge it, unless the gate accepts.
/// Each side is built and run by its own commands in any case. Says whether the settings were changed.
bool judge_by_base_settings(const std::string& base, const std::string& next, config::Settings& settings, Gate& gate);

/// A benchmark that the change edits would replace the base's too, and hide what it no longer measures. So each side
/// keeps its own.
void carry_nothing_changed(config::Bisection& config, Gate& gate);

/// Has the settings ignore the benchmarks that the change cannot reach. Says whether it can reach any.
[[nodiscard]] bool narrow_to_change(const config::Bisection& config, config::Settings& settings);

} // namespace regress::app
