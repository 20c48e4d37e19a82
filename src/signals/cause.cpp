#include "signals/cause.h"

#include "model/environment.h"

namespace regress::signals {
namespace {

// A fact that changed twice in this many runs before is one that a pool hands out at random.
constexpr std::size_t steady_runs = 12;

std::size_t switches_of(const std::string& name, std::span<const RunInfo> runs, std::span<const std::size_t> own) {
    std::size_t switches = 0;
    for (std::size_t i = 1; i < own.size(); ++i) {
        switches += static_cast<std::size_t>(
            std::ranges::count(environment_changes(runs[own[i - 1]], runs[own[i]]), name, &Difference::name));
    }
    return switches;
}

} // namespace

Cause cause_between(std::span<const RunInfo> runs, std::span<const std::size_t> own, std::size_t start,
                    std::size_t end) {
    const std::span before(own.begin(), std::ranges::upper_bound(own, start));
    const std::span after(std::ranges::lower_bound(own, end), own.end());
    for (const auto& change : environment_changes(runs[start], runs[end])) {
        if (is_hardware_or_toolchain(change.name) &&
            switches_of(change.name, runs, before.last(std::min(before.size(), steady_runs + 1))) < 2 &&
            switches_of(change.name, runs, after.first(std::min(after.size(), steady_runs + 1))) == 0) {
            return Cause::environment;
        }
    }
    if (!repository_changes(runs[start], runs[end]).empty()) {
        return Cause::code;
    }
    if (start == end || runs[start].commit.empty() || runs[end].commit.empty()) {
        return Cause::unknown;
    }
    return runs[start].commit == runs[end].commit ? Cause::environment : Cause::code;
}

} // namespace regress::signals
