#include "model/conditions.h"

#include "support/text.h"

#include <cstdlib>

namespace regress {

bool is_condition(const std::string& fact) {
    return text::is_one_of(fact, {host_fact, clock_fact, temperature_fact, throttle_fact});
}

std::string host_of(const RunInfo& run) {
    const auto found = run.environment.find(host_fact);
    return found == run.environment.end() ? "" : found->second;
}

std::optional<double> clock_of(const RunInfo& run) {
    const auto found = run.environment.find(clock_fact);
    const double clock = found == run.environment.end() ? 0 : std::strtod(found->second.c_str(), nullptr);
    return clock > 0 ? std::optional(clock) : std::nullopt;
}

std::vector<Difference> condition_changes(const RunInfo& before, const RunInfo& after) {
    std::vector<Difference> changes;
    for (const auto& [name, value] : after.environment) {
        const auto old = before.environment.find(name);
        if (is_condition(name) && old != before.environment.end() && old->second != value) {
            changes.push_back({name, old->second, value});
        }
    }
    return changes;
}

} // namespace regress
