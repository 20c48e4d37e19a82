#include "report/trace_cause.h"

#include "report/figures.h"
#include "report/trace_changes.h"

#include <fmt/format.h>

#include <cmath>

namespace regress::report {
namespace {

/// Each says no more than the trace shows. A model that was cast by hand needs no autocast, so no dtype is named.
struct CauseWording {
    const char* appeared;
    const char* more;
    const char* fewer;
    const char* gone;
    const char* timed;        ///< what the time is of
    const char* counted = ""; ///< empty where the count is of events that mean nothing to a user
};

/// In the order of `Mechanism`.
constexpr std::array<CauseWording, mechanism_names.size()> cause_wordings{{
    {.appeared = "torch.compile recompiles on every step",
     .more = "torch.compile recompiles more often in every step",
     .fewer = "torch.compile recompiles less often, but still on every step",
     .gone = "torch.compile no longer recompiles on every step",
     .timed = "compiling"},
    {.appeared = "torch.compile now compiles while the trace is recorded",
     .more = "torch.compile compiles more often",
     .fewer = "torch.compile compiles less often",
     .gone = "torch.compile no longer compiles while the trace is recorded",
     .timed = "compiling",
     .counted = "compilations"},
    {.appeared = "torch.compile has a new graph break",
     .more = "torch.compile has more graph breaks",
     .fewer = "torch.compile has fewer graph breaks",
     .gone = "torch.compile no longer has a graph break",
     .timed = "compiled code other than matrix products"},
    {.appeared = "The forward pass runs again during backward, as with activation checkpointing",
     .more = "More of the forward pass runs again during backward, as with activation checkpointing",
     .fewer = "Less of the forward pass runs again during backward, as with less activation checkpointing",
     .gone = "The forward pass no longer runs again during backward, as it does with activation checkpointing",
     .timed = "recomputing"},
    {.appeared = "Attention fell back from a fused kernel to the math backend",
     .more = "More attention falls back to the math backend",
     .fewer = "Less attention falls back to the math backend",
     .gone = "Attention no longer falls back to the math backend",
     .timed = "attention"},
    {.appeared = "Autocast now changes the dtype of matrix products",
     .more = "Autocast casts more inputs of matrix products",
     .fewer = "Autocast casts fewer inputs of matrix products",
     .gone = "Autocast no longer changes the dtype of matrix products",
     .timed = "the time of products and casts"},
    {.appeared = "The program now reads values out of tensors, as with .item()",
     .more = "The program reads more values out of tensors, as with .item()",
     .fewer = "The program reads fewer values out of tensors, as with .item()",
     .gone = "The program no longer reads values out of tensors, as it does with .item()",
     .timed = "their cost",
     .counted = "reads"},
}};

const char* cause_statement(const TraceCause& cause, const CauseWording& wording) {
    if (cause.base_calls == 0) {
        return wording.appeared;
    }
    if (cause.next_calls == 0) {
        return wording.gone;
    }
    return cause.next_calls > cause.base_calls ? wording.more : wording.fewer;
}

/// Where nothing else stands out, a mechanism is told for its count alone, and must not pass for a slowdown.
const char* cause_caveat(const TraceCause& cause, const Explanation& explanation) {
    // Less than the least change of a benchmark that is told by default.
    constexpr double negligible = 0.01;
    if (std::abs(cause.difference()) < negligible * explanation.step.base) {
        return ", which changes the whole by less than 1%";
    }
    return cause.is_noise() ? ", which is within the noise" : "";
}

} // namespace

std::string cause_text(const TraceCause& cause, const Explanation& explanation) {
    const auto& wording = cause_wordings.at(static_cast<std::size_t>(cause.mechanism));
    std::string counts;
    if (!std::string_view(wording.counted).empty()) {
        counts = fmt::format("{} go from {} to {}, and ", wording.counted, calls_text(cause.base_calls),
                             calls_text(cause.next_calls));
    }
    return fmt::format("{}: {}{} goes from {} to {}{}{}.", cause_statement(cause, wording), counts, wording.timed,
                       human(cause.base, "s"), human(cause.next, "s"),
                       explanation.coverage[0].steps > 0 ? " a step" : "", cause_caveat(cause, explanation));
}

} // namespace regress::report
