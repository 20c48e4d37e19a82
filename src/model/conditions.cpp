#include "model/conditions.h"

#include "support/numbers.h"
#include "support/quantile.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

namespace regress {
namespace {

constexpr std::array condition_facts{host_fact, clock_fact, temperature_fact, throttle_fact};

/// Empty if it was not recorded.
std::string_view fact_in(const Labels& environment, const char* fact) {
    const auto found = environment.find(fact);
    return found == environment.end() ? std::string_view() : found->second;
}

std::string sole_host(std::span<const Labels> parts) {
    std::set<std::string_view> hosts;
    for (const auto& part : parts) {
        hosts.insert(fact_in(part, host_fact));
    }
    hosts.erase("");
    return hosts.size() == 1 ? std::string(*hosts.begin()) : "";
}

std::string median_reading(std::span<const Labels> parts, const char* fact) {
    std::vector<double> readings;
    for (const auto& part : parts) {
        // Harnesses write 0 or -1 for what they could not read.
        if (const auto reading = parse_plain_number(fact_in(part, fact)); reading > 0) {
            readings.push_back(*reading);
        }
    }
    return readings.empty() ? "" : fmt::format("{:.0f}", median(std::move(readings)));
}

std::string throttle_reasons(std::span<const Labels> parts) {
    std::set<std::string> reasons;
    for (const auto& part : parts) {
        for (const auto reason : text::split(fact_in(part, throttle_fact), ',')) {
            reasons.emplace(text::trim(reason));
        }
    }
    reasons.erase("");
    // Each says less than any other word beside it.
    for (const char* vague : {"no", "yes"}) {
        if (reasons.size() > 1) {
            reasons.erase(vague);
        }
    }
    return text::join({reasons.begin(), reasons.end()}, ", ");
}

} // namespace

bool is_condition(const std::string& fact) {
    return std::ranges::find(condition_facts, fact) != condition_facts.end();
}

std::string host_of(const RunInfo& run) {
    return std::string(fact_in(run.environment, host_fact));
}

std::optional<double> clock_of(const RunInfo& run) {
    const auto clock = parse_plain_number(fact_in(run.environment, clock_fact));
    return clock > 0 ? clock : std::nullopt;
}

std::vector<Difference> condition_changes(const RunInfo& before, const RunInfo& after) {
    std::vector<Difference> changes;
    for (const char* fact : condition_facts) {
        const auto old = fact_in(before.environment, fact);
        const auto now = fact_in(after.environment, fact);
        if (!old.empty() && !now.empty() && old != now) {
            changes.push_back({.name = fact, .before = std::string(old), .after = std::string(now)});
        }
    }
    return changes;
}

Labels conditions_in(const Labels& environment) {
    Labels conditions;
    for (const char* fact : condition_facts) {
        if (const auto value = fact_in(environment, fact); !value.empty()) {
            conditions[fact] = value;
        }
    }
    return conditions;
}

void pool_conditions(Labels& environment, std::span<const Labels> parts) {
    const Labels pooled{{host_fact, sole_host(parts)},
                        {clock_fact, median_reading(parts, clock_fact)},
                        {temperature_fact, median_reading(parts, temperature_fact)},
                        {throttle_fact, throttle_reasons(parts)}};
    for (const auto& [fact, value] : pooled) {
        if (value.empty()) {
            environment.erase(fact);
        } else {
            environment[fact] = value;
        }
    }
}

} // namespace regress
