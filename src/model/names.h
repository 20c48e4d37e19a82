#pragma once

#include "model/backtest.h"
#include "model/culprit.h"
#include "model/gate.h"

#include <string_view>

/// The words for the model's enums, as JSON and people see them.
namespace regress {

template <typename Enum, std::size_t size>
[[nodiscard]] constexpr std::string_view name_from(const std::array<const char*, size>& names, Enum value) {
    return names.at(static_cast<std::size_t>(value));
}

[[nodiscard]] constexpr std::string_view name(Better value) {
    return name_from(std::array{"lower", "higher"}, value);
}
[[nodiscard]] constexpr std::string_view name(Status value) {
    return name_from(std::array{"ok", "failed", "timeout", "skipped"}, value);
}
[[nodiscard]] constexpr std::string_view name(Flaw value) {
    return name_from(std::array{"", "its figure is 0 or less, or NaN", "not sampled", "requests failed",
                                "nothing got done", "its accuracy check failed", "the harness calls the run invalid",
                                "cannot be read", "nothing says that its rows are repeats",
                                "some of its repeats failed", "most of its repeats failed",
                                "its rows differ severalfold, and nothing tells them apart"},
                     value);
}
[[nodiscard]] constexpr std::string_view name(Role value) {
    return name_from(
        std::array{"result", "name", "parameter", "run", "trial", "iteration", "status", "environment", "remark"},
        value);
}
[[nodiscard]] constexpr std::string_view name(Verdict value) {
    return name_from(std::array{"regressed", "failed", "improved", "inconclusive", "removed", "added", "unchanged"},
                     value);
}
[[nodiscard]] constexpr std::string_view name(Basis value) {
    return name_from(
        std::array{"repeats", "history", "other_benchmarks", "assumption", "exact", "paired_runs", "questions"}, value);
}
[[nodiscard]] constexpr std::string_view name(Answer value) {
    return name_from(std::array{"passed", "failed", "cannot_judge"}, value);
}
[[nodiscard]] constexpr std::string_view name(Mending value) {
    return name_from(std::array{"not_fixed", "partly_fixed", "unclear", "fixed"}, value);
}
[[nodiscard]] constexpr std::string_view name(Subject value) {
    return name_from(std::array{"commit", "value", "package"}, value);
}
[[nodiscard]] constexpr std::string_view name(Kind value) {
    return name_from(std::array{"step", "drift", "variance", "failure", "missing", "budget", "unstable"}, value);
}
[[nodiscard]] constexpr std::string_view name(SignalState value) {
    return name_from(std::array{"suspected", "new", "ongoing", "recovered"}, value);
}
[[nodiscard]] constexpr std::string_view name(Cause value) {
    return name_from(std::array{"code", "environment", "unknown"}, value);
}
[[nodiscard]] constexpr std::string_view name(Stage value) {
    return name_from(std::array{"suspected", "withdrawn", "confirmed", "told", "recovered"}, value);
}
[[nodiscard]] constexpr std::string_view name(Topic value) {
    return name_from(std::array{"verdict", "issue", "culprit"}, value);
}
[[nodiscard]] constexpr std::string_view name(Showing value) {
    return name_from(std::array{"moved", "unchanged", "unclear"}, value);
}
[[nodiscard]] constexpr std::string_view name(Fate value) {
    return name_from(std::array{"held", "faded", "too recent"}, value);
}
[[nodiscard]] constexpr std::string_view name(Alteration value) {
    return name_from(std::array{"slower", "faster", "more_calls", "fewer_calls", "replaced", "split", "fused", "copy",
                                "synchronisation", "fallback", "host"},
                     value);
}
[[nodiscard]] constexpr std::string_view name(Outcome value) {
    return name_from(std::array{"found", "not_reproduced", "inconclusive"}, value);
}

} // namespace regress
