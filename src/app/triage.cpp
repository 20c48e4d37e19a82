#include "app/triage.h"

#include "analysis/history/means.h"
#include "app/branch_signals.h"
#include "app/stored_signals.h"
#include "report/figures.h"
#include "store/decisions.h"
#include "store/log.h"
#include "support/console.h"
#include "support/json.h"

#include <fmt/format.h>

namespace regress::app {
namespace {

/// A signal that `nightly` has not stored yet gets a copy for its decision, so that its id stays whatever comes next.
std::string resolve(store::Database& database, const HistorySource& source, const config::Settings& settings,
                    std::string id, Unknown unknown) {
    if (const auto merged = store::merged_ids(database); merged.contains(id)) {
        id = merged.at(id);
    }
    for (const auto& stored : store::signals(database)) {
        if (!stored.signal.episodes.empty() && stored.signal.goes_by(id)) {
            return stored.signal.id;
        }
    }
    std::vector<std::string> ids;
    const auto branch = source.branch(database);
    for (const auto& signal : signals_of(database, branch, settings)) {
        if (signal.goes_by(id)) {
            const auto timeline = timeline_of(branch);
            store::save_signal(
                database, BranchSignals(database, branch, timeline).stored_form(signal, store::next_stamp(database)),
                store::Standing::decided);
            return signal.id;
        }
        if (signal.stage() != Stage::withdrawn) {
            ids.push_back(signal.id);
        }
    }
    if (unknown == Unknown::refused && std::ranges::count(store::facts(database), id, &Fact::signal) == 0) {
        throw input_error(fmt::format("there is no signal '{}'", id), text::suggestion(id, ids));
    }
    return id;
}

/// What the newest result of a series shows of its episode.
std::string what_remains(const Episode& episode, double newest) {
    if (has_stopped(episode.kind)) {
        return "has no result";
    }
    if (episode.kind == Kind::variance) {
        return "is still noisier";
    }
    return fmt::format("is {}, against {} before", human(newest, episode.key), human(episode.move.before, episode.key));
}

} // namespace

Triage list_triage(const HistorySource& source, const config::Settings& settings) {
    Triage triage;
    auto database = open_history(source.db, store::Access::read, settings);
    database.read([&] {
        triage = {list_stored(database, source, settings), store::mutes(database, now())};
        for (auto& signal : triage.listing.signals) {
            const auto result = store::notes(database, signal.id)[store::bisection_note];
            signal.bisection = result.empty() ? "" : Json::parse(result)["title"].text();
        }
    });
    if (const auto& branch = source.reading.branch;
        !branch.empty() && std::ranges::count(triage.listing.runs, branch, &RunInfo::branch) == 0) {
        console::warn(fmt::format("no run names the branch '{}'", branch));
    }
    return triage;
}

Listing list_signals(const HistorySource& source, const config::Settings& settings) {
    return source.is_database() ? list_triage(source, settings).listing
                                : analysis::judge(analysis::with_means(source.history()), settings);
}

std::string decide(const HistorySource& source, const config::Settings& settings, const std::string& id,
                   std::vector<Fact> facts, Unknown unknown, const Labels& notes) {
    std::string own;
    auto database = open_history(source.db, store::Access::write, settings);
    database.write([&] {
        own = resolve(database, source, settings, id, unknown);
        for (auto& fact : facts) {
            fact.signal = own;
            store::state_fact(database, fact);
        }
        std::ranges::for_each(notes, [&](const auto& note) { store::note(database, own, note.first, note.second); });
    });
    return own;
}

void warn_unless_fixed(const HistorySource& source, const config::Settings& settings, const std::string& id) {
    // One result strays twice the usual noise from its level about once in forty times, to that side.
    constexpr double stray = 2;
    constexpr double good_part = 0.25;
    const auto listing = list_triage(source, settings).listing;
    const auto signal = std::ranges::find_if(listing.signals, [&](const SignalView& one) { return one.goes_by(id); });
    for (const auto& episode : signal == listing.signals.end() ? std::span<const Episode>() : signal->episodes) {
        const auto recent = signal->recent.find(episode.key);
        const double newest = recent != signal->recent.end() && !recent->second.empty()
                                  ? recent->second.back()
                                  : episode.now.value_or(episode.move.after);
        const bool remains = share_kept(episode.move, newest) > good_part &&
                             std::abs(distance(episode.move.before, newest)) > stray * episode.noise;
        if (episode.stands() && (remains || !episode.is_of_level())) {
            console::warn(fmt::format("the newest results, of {}, still show this signal: {} {}. `regress ab --signal "
                                      "{} REVISION` tests a fix that they lack",
                                      report::run_name(listing.runs.back()), text::printable(label(*episode.key)),
                                      what_remains(episode, newest), signal->id));
            return;
        }
    }
}

void mute(const std::string& db, const config::Settings& settings, const Mute& mute) {
    auto database = open_history(db, store::Access::write, settings);
    database.write([&] { store::mute(database, mute); });
}

} // namespace regress::app
