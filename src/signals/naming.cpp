#include "signals/naming.h"

#include "support/text.h"

namespace regress::signals {
namespace {

bool is_taken(const std::string& id, std::span<const Signal> others, const Context& context) {
    return context.other_ids.contains(id) ||
           std::ranges::any_of(others, [&](const Signal& other) { return other.goes_by(id); });
}

} // namespace

std::string id_from(const std::string& text) {
    return text::digest(text).substr(0, 10);
}

void name(Signal& signal, RunIndex run, std::span<const Signal> others, const Context& context) {
    const auto& timeline = context.timeline;
    const auto& lead = *signal.episodes[0].key;
    // A lapse is named by its run and machine alone, since the benchmark that failed first may be one that recovers.
    auto text = !is_lapse(signal.kind) ? timeline.run_mark(run) + identity(without_scope(lead))
                                       : timeline.run_mark(signal.onset_run) +
                                             std::to_string(static_cast<int>(signal.kind)) + machine_of(lead);
    while (is_taken(id_from(text), others, context)) {
        text += "'";
    }
    signal.id = id_from(text);
    signal.decision = decision_on(signal, context.facts);
}

} // namespace regress::signals
