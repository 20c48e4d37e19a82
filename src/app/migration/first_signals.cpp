#include "app/migration/first_signals.h"

#include "app/branch_signals.h"
#include "app/stored_signals.h"
#include "model/names.h"
#include "signals/naming.h"
#include "store/decisions.h"

namespace regress::app {
namespace {

bool fits(const store::Trace& trace, const Signal& signal, const Timeline& timeline) {
    bool is_in_range = false;
    for (auto run = std::min(signal.start_run + 1, signal.onset_run); run <= signal.end_run; ++run) {
        is_in_range |= timeline.run_mark(run) == trace.onset;
    }
    return is_in_range && trace.kind == name(signal.kind == Kind::drift ? Kind::step : signal.kind) &&
           std::ranges::any_of(signal.episodes,
                               [&](const Episode& episode) { return episode.key->benchmark == trace.benchmark; });
}

/// An id was made from the run of the first suspicion and the benchmark that stood out most on it; a lapse's from its
/// onset alone.
std::vector<std::string> likely_ids(const Signal& signal, RunIndex run, const Timeline& timeline) {
    constexpr std::size_t likely_leads = 40;
    constexpr std::size_t likely_runs = 12;
    if (is_lapse(signal.kind)) {
        return {signals::id_from(timeline.run_mark(signal.onset_run) + std::to_string(static_cast<int>(signal.kind)))};
    }
    std::vector<std::string> ids;
    const auto last = std::min(run + 2, RunIndex(timeline.runs().size()) - 1);
    for (auto first_seen = last - std::min(last - signal.start_run, likely_runs); first_seen <= last; ++first_seen) {
        for (const auto& episode : std::span(signal.episodes).first(std::min(likely_leads, signal.episodes.size()))) {
            ids.push_back(signals::id_from(timeline.run_mark(first_seen) + identity(without_scope(*episode.key))));
        }
    }
    return ids;
}

void inherit(Signal& signal, RunIndex run, std::span<const store::Trace> traces, std::set<std::string>& taken,
             const Timeline& timeline) {
    signal.former_ids = likely_ids(signal, run, timeline);
    // A decision goes by where its signal began, and never by a guess at its id.
    std::erase_if(signal.former_ids, [&](const std::string& id) {
        return taken.contains(id) || std::ranges::count(traces, id, &store::Trace::signal) > 0;
    });
    const auto decided = std::ranges::find_if(traces, [&](const store::Trace& trace) {
        return !taken.contains(trace.signal) && fits(trace, signal, timeline);
    });
    if (!signal.decision && decided != traces.end()) {
        signal.former_ids.push_back(std::exchange(signal.id, decided->signal));
    } else if (!signal.decision && is_lapse(signal.kind) && !signal.former_ids.empty()) {
        signal.id = signal.former_ids[0];
    }
    taken.insert(signal.id);
    taken.insert(signal.former_ids.begin(), signal.former_ids.end());
    std::erase(signal.former_ids, signal.id);
}

void find_in(store::Database& database, const Branch& branch, const store::FirstRelease& old,
             const config::Settings& settings) {
    const auto timeline = timeline_of(branch);
    const BranchSignals stored(database, branch, timeline);
    auto all = signals_of(database, branch, settings);
    auto taken = stored.other_ids();
    std::ranges::transform(all, std::inserter(taken, taken.end()), &Signal::id);
    for (auto& signal : all) {
        const auto* confirmed = signal.event(Stage::confirmed);
        if (signal.stage() == Stage::withdrawn || signal.event(Stage::told) != nullptr) {
            continue;
        }
        auto told = confirmed == nullptr ? signal.events.back() : *confirmed;
        inherit(signal, told.run, old.traces, taken, timeline);
        if (std::exchange(told.stage, Stage::told) == Stage::confirmed) {
            signals::add_announcement(signal, told);
        }
    }
    stored.save(all, old.last_run);
}

} // namespace

void find_first_signals(store::Database& database, const store::FirstRelease& old, config::Settings settings) {
    if (!store::signals(database).empty()) {
        return;
    }
    settings.filters.clear();
    std::vector<std::string> names{""}; // the one with the most runs comes first
    for (const auto& run : store::runs(database)) {
        if (run.added <= old.last_run && std::ranges::find(names, run.info.branch) == names.end()) {
            names.push_back(run.info.branch);
        }
    }
    for (const auto& name : names) {
        auto branch = HistorySource{.reading = {.branch = name}}.branch(database);
        std::erase_if(branch.runs, [&](const store::StoredRun& run) { return run.added > old.last_run; });
        if (!branch.runs.empty() && store::progress(database, branch.name).empty()) {
            find_in(database, branch, old, settings);
        }
    }
}

} // namespace regress::app
