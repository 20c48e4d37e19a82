#include "analysis/triage.h"

#include "config/settings.h"
#include "model/names.h"

#include <algorithm>

namespace regress::analysis {
namespace {

/// A step may turn out to be a drift.
std::string_view family_of(Kind kind) {
    return name(kind == Kind::drift ? Kind::step : kind);
}

bool fits_trace(const Signal& signal, const Trace& trace, const History& history) {
    if (trace.kind != family_of(signal.kind) || std::ranges::none_of(signal.members, [&](const SignalMember& member) {
            return member.key->benchmark == trace.benchmark;
        })) {
        return false;
    }
    for (auto run = std::min(signal.start_run + 1, signal.onset_run); run <= signal.end_run; ++run) {
        if (run_mark(history, run) == trace.onset) {
            return true;
        }
    }
    return false;
}

void attach(const Decision& decision, Signal& signal) {
    signal.id = decision.signal;
    signal.decision = decision;
    signal.state = signal.state == SignalState::recovered ? signal.state : SignalState::ongoing;
}

} // namespace

std::string run_mark(const History& history, std::size_t run) {
    const auto& info = history.runs[run];
    // A run's commit and time may be known only on its own night, when flags supply them; its id always is.
    const auto mark = info.id.empty() ? info.commit + (info.time ? std::to_string(*info.time) : "") : info.id;
    return mark.empty() ? info.source + std::to_string(run) : mark;
}

Trace trace_of(const Signal& signal, const History& history) {
    return {std::string(family_of(signal.kind)), run_mark(history, signal.onset_run),
            signal.members.front().key->benchmark};
}

void apply_triage(const Triage& triage, const History& history, std::vector<Signal>& signals) {
    std::vector<const Decision*> strays;
    for (const auto& decision : triage.decisions) {
        const auto own = std::ranges::find(signals, decision.signal, &Signal::id);
        own == signals.end() ? strays.push_back(&decision) : attach(decision, *own);
    }
    for (const auto* decision : strays) {
        const auto found = std::ranges::find_if(signals, [&](const Signal& signal) {
            return !signal.decision && fits_trace(signal, decision->trace, history);
        });
        if (found != signals.end()) {
            attach(*decision, *found);
        }
    }
    for (auto& signal : signals) {
        std::erase_if(signal.members, [&](const SignalMember& member) {
            return std::ranges::any_of(triage.muted,
                                       [&](const std::string& pattern) { return config::fits(pattern, *member.key); });
        });
    }
    std::erase_if(signals, [](const Signal& signal) { return signal.members.empty(); });
}

} // namespace regress::analysis
