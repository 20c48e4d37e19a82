#include "app/branch_signals.h"

#include "signals/life_cycle.h"
#include "store/decisions.h"
#include "store/log.h"

#include <unordered_set>

namespace regress::app {
namespace {

/// The other confirmed signals that a loss of runs could make look like this one.
std::vector<std::string> neighbours_of(const Signal& signal, std::span<const Signal> all) {
    constexpr std::size_t reach = 30; // a month of nights lost at once
    std::vector<std::string> ids;
    std::unordered_set<Key> keys;
    std::ranges::transform(signal.episodes, std::inserter(keys, keys.end()), &Episode::key);
    for (const auto& other : signal.was_confirmed() ? all : std::span<const Signal>()) {
        if (&other != &signal && other.certain && other.start_run < signal.end_run + reach &&
            signal.start_run < other.end_run + reach &&
            std::ranges::any_of(other.episodes, [&](const Episode& episode) { return keys.contains(episode.key); })) {
            ids.push_back(other.id);
        }
    }
    return ids;
}

std::string id_of_today(const Labels& merged_ids, const std::string& id) {
    return merged_ids.contains(id) ? merged_ids.at(id) : id;
}

} // namespace

BranchSignals::BranchSignals(store::Database& database, const Branch& branch, const Timeline& timeline)
    : database_(database), branch_(branch), timeline_(timeline), merged_ids_(store::merged_ids(database)),
      facts_(store::facts(database)) {
    for (const auto& run : branch.runs) {
        places_.emplace(run.info.identity, places_.size());
    }
    for (auto& one : store::announcements(database)) {
        if (one.branch.empty() || one.branch == branch.name) {
            const auto id = id_of_today(merged_ids_, one.signal);
            announcements_.emplace(id, std::move(one));
        }
    }
    choose_sources();
    std::vector<Source*> by_age;
    std::ranges::transform(sources_, std::back_inserter(by_age), [](auto& entry) { return &entry.second; });
    std::ranges::stable_sort(by_age, {}, [](const Source* source) { return source->stored.created; });
    for (auto* source : by_age) {
        source->is_undermined = rests_on_disowned(source->stored);
        source->place = signals_.size();
        other_ids_.erase(signals_.emplace_back(placed(*source)).id);
    }
}

void BranchSignals::choose_sources() {
    std::vector<std::pair<store::StoredSignal, store::Standing>> all;
    for (const auto standing : {store::Standing::judged, store::Standing::decided}) {
        for (auto& stored : store::signals(database_, standing)) {
            all.emplace_back(std::move(stored), standing);
        }
    }
    std::ranges::stable_sort(all, {}, [&](const auto& one) {
        const auto& stored = one.first;
        const bool is_other = stored.branch != branch_.name;
        return std::tuple(one.second, is_other && !stored.branch.empty(), !stored.signal.was_confirmed(),
                          merged_ids_.contains(stored.signal.id), is_other);
    });
    std::set<std::string> dropped;
    for (auto& [stored, standing] : all) {
        auto& signal = stored.signal;
        const bool is_own = stored.branch == branch_.name || stored.branch.empty();
        const bool is_judged = standing == store::Standing::judged;
        if (signal.episodes.empty()) {
            if (is_own) {
                dropped.insert(signal.id);
            }
            continue;
        }
        const bool counts =
            is_judged ? signal.was_confirmed() || !dropped.contains(signal.id)
                      : signals::decision_on({.id = signal.id, .former_ids = signal.former_ids}, facts_).has_value();
        const auto id = signal.id = id_of_today(merged_ids_, signal.id);
        if (!counts || sources_.contains(id)) {
            continue;
        }
        if (is_own || keep_shared(stored)) {
            sources_[id] = {std::move(stored), !is_own || !is_judged};
        } else {
            other_ids_.insert(id);
        }
    }
    for (const auto& [former, id] : merged_ids_) {
        if (const auto source = sources_.find(id); source == sources_.end()) {
            other_ids_.insert(former);
        } else if (auto& signal = source->second.stored.signal; !signal.goes_by(former)) {
            signal.former_ids.push_back(former);
        }
    }
}

/// Leaves of another branch's signal what happened on the runs that this one has too. False if that is nothing.
bool BranchSignals::keep_shared(store::StoredSignal& stored) const {
    auto& signal = stored.signal;
    const auto is_shared = [&](store::RefIndex run) { return has(stored.runs.at(run)); };
    std::erase_if(signal.episodes, [&](const auto& episode) { return !is_shared(episode.onset_run); });
    if (signal.episodes.empty() || !is_shared(signal.onset_run)) {
        return false;
    }
    for (auto& episode : signal.episodes) {
        episode.back_run = episode.back_run && is_shared(*episode.back_run) ? episode.back_run : std::nullopt;
    }
    signal.events.erase(std::ranges::find_if_not(signal.events, is_shared, &BasicEvent<store::RefIndex>::run),
                        signal.events.end());
    if (signal.events.empty()) {
        const auto& onset = timeline_.runs()[places_.at(stored.runs[signal.onset_run].identity)];
        signal.events.push_back({Stage::suspected, signal.onset_run, RunNumber::none, onset.time, onset.commit});
    }
    signal.certain = signal.stage() >= Stage::confirmed;
    return true;
}

bool BranchSignals::rests_on_disowned(const store::StoredSignal& stored) const {
    const auto is_disowned = [&](const store::RunRef& run) {
        // One that was added anew may have other figures.
        const bool is_as_it_was = has(run) && branch_.runs[places_.at(run.identity)].added == run.added;
        return !is_as_it_was && store::is_disowned(database_, run.identity, run.added);
    };
    // Once its start has been pruned, a signal could not be found again even if it is right.
    const auto& signal = stored.signal;
    const auto& start = stored.runs.at(signal.start_run);
    const bool has_start =
        (has(start) || is_disowned(start)) && start.identity != stored.runs.at(signal.onset_run).identity;
    return has_start && (stored.has_undone_names || std::ranges::any_of(stored.runs, is_disowned));
}

bool BranchSignals::is_undermined(const Signal& signal) const {
    const auto is_so = [&](const std::string& id) {
        return sources_.contains(id) && sources_.at(id).is_undermined &&
               sources_.at(id).stored.signal.stage() != Stage::withdrawn;
    };
    return is_so(signal.id) || std::ranges::any_of(signal.former_ids, is_so);
}

bool BranchSignals::are_distinct(const Signal& one, const Signal& other) const {
    const auto knows = [&](const Signal& own, const Signal& neighbour) {
        return std::ranges::count(sources_.at(own.id).stored.neighbours, neighbour.id) > 0;
    };
    return knows(one, other) || knows(other, one);
}

RunIndex BranchSignals::place_of(const store::RunRef& run, Neighbour neighbour) const {
    if (const auto own = places_.find(run.identity); own != places_.end()) {
        return own->second;
    }
    const auto is_later = [&](const store::StoredRun& other) {
        return std::pair(store::time_of(other), other.added) > std::pair(run.time, run.added);
    };
    const auto next = RunIndex(std::ranges::find_if(branch_.runs, is_later) - branch_.runs.begin());
    return neighbour == Neighbour::before ? next.back(1) : std::min(next, RunIndex(branch_.runs.size()) - 1);
}

Event BranchSignals::event_of(const store::Announcement& told) const {
    const auto place = place_of(told.run, Neighbour::after);
    return {Stage::told, place, has(told.run) ? timeline_.number(place) : RunNumber::none, told.time, told.commit};
}

void BranchSignals::add_announcements(Signal& signal) const {
    for (auto [at, end] = announcements_.equal_range(signal.id); at != end; ++at) {
        signals::add_announcement(signal, event_of(at->second));
    }
}

void BranchSignals::add_earlier_telling(Signal& signal, std::span<const Signal> all) const {
    for (const auto& entry : announcements_) {
        const auto& told = entry.second;
        if (signal.event(Stage::told) != nullptr ||
            std::min(signal.end_run, place_of(told.end, Neighbour::after)) <=
                std::max(signal.start_run, place_of(told.start, Neighbour::before))) {
            continue;
        }
        std::set<std::string> lost(told.episodes.begin(), told.episodes.end());
        if (const auto own = std::ranges::find_if(all, [&](const Signal& one) { return one.goes_by(entry.first); });
            own != all.end()) {
            for (auto episode : own->episodes) {
                // A step that has since become a drift is not lost.
                lost.erase(store::fingerprint_of(episode));
                episode.kind = episode.is_of_level() ? Kind::step : episode.kind;
                lost.erase(store::fingerprint_of(episode));
            }
        }
        const auto known = std::ranges::count_if(
            signal.episodes, [&](const Episode& episode) { return lost.contains(store::fingerprint_of(episode)); });
        if (2 * known >= std::ssize(signal.episodes)) {
            signals::add_announcement(signal, event_of(told));
        }
    }
}

Signal BranchSignals::placed(const Source& source) const {
    const auto& runs = source.stored.runs;
    std::vector<std::array<RunIndex, 2>> neighbours(runs.size());
    std::ranges::transform(runs, neighbours.begin(), [&](const store::RunRef& run) {
        return std::array{place_of(run, Neighbour::before), place_of(run, Neighbour::after)};
    });
    auto signal = with_runs<RunIndex>(source.stored.signal, [&](store::RefIndex run, Neighbour neighbour) {
        return neighbours.at(run)[neighbour == Neighbour::before ? 0 : 1];
    });
    for (std::size_t i = 0; i < signal.events.size(); ++i) {
        const bool is_there = has(runs.at(source.stored.signal.events[i].run));
        signal.events[i].number = is_there ? timeline_.number(signal.events[i].run) : RunNumber::none;
    }
    // Runs may have changed their order, as when a repository is first given.
    const auto put_in_order = [](auto& change) {
        change.end_run = std::max(change.start_run, change.end_run);
        change.onset_run = std::clamp(change.onset_run, change.start_run, change.end_run);
    };
    put_in_order(signal);
    std::ranges::for_each(signal.episodes, put_in_order);
    add_announcements(signal);
    signal.decision = signals::decision_on(signal, facts_);
    return signal;
}

store::StoredSignal BranchSignals::stored_form(Signal signal, Stamp created) const {
    std::erase_if(signal.events, [](const Event& event) { return event.stage == Stage::told; });
    std::erase_if(signal.former_ids,
                  [&](const std::string& id) { return merged_ids_.contains(id) || sources_.contains(id); });
    store::StoredSignal stored{.branch = branch_.name, .created = created};
    std::map<RunIndex, store::RefIndex> refs;
    stored.signal = with_runs<store::RefIndex>(std::move(signal), [&](RunIndex run, Neighbour /*neighbour*/) {
        const auto [ref, is_new] = refs.try_emplace(run, stored.runs.size());
        if (is_new) {
            stored.runs.push_back(store::ref_to(branch_.runs.at(run)));
        }
        return ref->second;
    });
    return stored;
}

void BranchSignals::save_announcements(const Signal& signal, Stamp stamp) const {
    for (const auto& event : signal.events) {
        const auto& run = branch_.runs.at(event.run);
        if (event.stage == Stage::told && event.number != RunNumber::none &&
            std::ranges::none_of(announcements_, [&](const auto& entry) {
                return entry.second.run.identity == run.info.identity && signal.goes_by(entry.first);
            })) {
            store::announce(database_,
                            {signal.id, run.info.branch, store::ref_to(run), event.time, event.commit,
                             store::ref_to(branch_.runs.at(signal.start_run)),
                             store::ref_to(branch_.runs.at(signal.end_run)), store::fingerprints_of(signal)},
                            stamp);
        }
    }
}

/// One that is withdrawn for the runs that it lost keeps naming them, and so is found again if they come back.
store::StoredSignal BranchSignals::withdrawn_form(const Source& source, const Signal& signal) const {
    auto stored = source.stored;
    stored.branch = branch_.name;
    if (stored.signal.stage() != Stage::withdrawn) {
        const auto& last = signal.events.back();
        stored.signal.events.push_back(
            {last.stage, store::RefIndex(stored.runs.size()), last.number, last.time, last.commit});
        stored.runs.push_back(store::ref_to(branch_.runs.at(signal.events.back().run)));
    }
    return stored;
}

void BranchSignals::save(std::span<const Signal> signals, Stamp stamp) const {
    std::set<std::string> gone;
    std::ranges::transform(signals_, std::inserter(gone, gone.end()), &Signal::id);
    for (const auto& signal : signals) {
        const auto* source = gone.erase(signal.id) == 0 ? nullptr : &sources_.at(signal.id);
        const bool is_withdrawn = signal.stage() == Stage::withdrawn;
        const bool is_undermined = source != nullptr && source->is_undermined;
        if (source != nullptr && signal == signals_[source->place] && !source->is_borrowed &&
            (!is_undermined || is_withdrawn)) {
            continue;
        }
        const auto created = source != nullptr ? source->stored.created
                                               : (stamp == 0 ? store::next_stamp(database_) : &signal - signals.data());
        auto stored = is_undermined && is_withdrawn ? withdrawn_form(*source, signal) : stored_form(signal, created);
        stored.neighbours = neighbours_of(signal, signals);
        store::save_signal(database_, stored, store::Standing::judged, stamp);
        save_announcements(signal, stamp);
        if (source != nullptr && !source->stored.signal.was_confirmed() && stored.signal.was_confirmed()) {
            store::drop_suspicion(database_, signal.id, branch_.name);
        }
    }
    for (const auto& id : gone) {
        const auto heir = std::ranges::find_if(signals, [&](const Signal& signal) { return signal.goes_by(id); });
        heir == signals.end() ? store::drop_suspicion(database_, id, branch_.name)
                              : store::merge_signal(database_, sources_.at(id).stored.signal, heir->id);
    }
}

} // namespace regress::app
