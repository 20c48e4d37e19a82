#include "signals/naming.h"

#include "model/names.h"
#include "support/text.h"

namespace regress::signals {
namespace {

std::string id_from(const std::string& text) {
    return text::digest(text).substr(0, 10);
}

bool is_taken(const std::string& id, std::span<const Signal> others, const Context& context) {
    return context.other_ids.contains(id) || std::ranges::find(others, id, &Signal::id) != others.end();
}

void find_decision(Signal& signal, const Context& context) {
    if (const auto own = std::ranges::find(context.decisions, signal.id, &Decision::signal);
        own != context.decisions.end()) {
        signal.decision = *own;
    }
}

bool fits_trace(const Signal& signal, const Trace& trace, const Timeline& timeline) {
    bool in_range = false;
    for (auto run = std::min(signal.start_run + 1, signal.onset_run); run <= signal.end_run; ++run) {
        in_range |= timeline.run_mark(run) == trace.onset;
    }
    return in_range && trace.kind == regress::name(signal.kind == Kind::drift ? Kind::step : signal.kind) &&
           std::ranges::any_of(signal.episodes,
                               [&](const Episode& episode) { return episode.key->benchmark == trace.benchmark; });
}

} // namespace

void name(Signal& signal, std::size_t run, std::span<const Signal> others, const Context& context) {
    const auto& timeline = context.timeline;
    const auto& lead = *signal.episodes[0].key;
    // A lapse is named by its run and machine alone, since the benchmark that failed first may be one that recovers.
    auto text = signal.kind <= Kind::variance
                    ? timeline.run_mark(run) + identity(without_scope(lead))
                    : timeline.run_mark(signal.onset_run) + std::to_string(static_cast<int>(signal.kind)) +
                          (timeline.number(run) <= context.last_unstored ? "" : machine_of(lead));
    while (is_taken(id_from(text), others, context)) {
        text += "'";
    }
    signal.id = id_from(text);
    find_decision(signal, context);
}

void inherit(Signal& signal, std::size_t run, std::span<const Signal> others, const Context& context) {
    // Such an id was made from the run of the first suspicion and the benchmark that stood out most on it.
    constexpr std::size_t likely_leads = 40;
    constexpr std::size_t likely_runs = 12;
    const auto last = std::min(run + 2, context.timeline.runs().size() - 1);
    for (auto first_seen = last - std::min(last - signal.start_run, likely_runs); first_seen <= last; ++first_seen) {
        for (const auto& episode : std::span(signal.episodes).first(std::min(likely_leads, signal.episodes.size()))) {
            signal.former_ids.push_back(
                id_from(context.timeline.run_mark(first_seen) + identity(without_scope(*episode.key))));
        }
    }
    for (const auto& decision : context.decisions) {
        const bool fits = fits_trace(signal, decision.trace, context.timeline) ||
                          std::ranges::find(signal.former_ids, decision.signal) != signal.former_ids.end();
        if (!signal.decision && fits && !is_taken(decision.signal, others, context)) {
            signal.id = decision.signal;
            signal.decision = decision;
        }
    }
}

} // namespace regress::signals
