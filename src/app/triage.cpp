#include "app/triage.h"

#include "analysis/versions.h"
#include "app/branch_signals.h"
#include "app/stored_signals.h"
#include "store/decisions.h"
#include "store/log.h"
#include "support/console.h"

#include <fmt/core.h>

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

} // namespace

Triage list_triage(const HistorySource& source, const config::Settings& settings) {
    Triage triage;
    auto database = open_history(source.db, store::Access::read, settings);
    database.read([&] { triage = {list_stored(database, source, settings), store::mutes(database, now())}; });
    if (const auto& branch = source.reading.branch;
        !branch.empty() && std::ranges::count(triage.listing.runs, branch, &RunInfo::branch) == 0) {
        console::warn(fmt::format("no run names the branch '{}'", branch));
    }
    return triage;
}

Listing list_signals(const HistorySource& source, const config::Settings& settings) {
    return source.is_database() ? list_triage(source, settings).listing
                                : analysis::judge(analysis::join_versions(source.history()), settings);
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

void mute(const std::string& db, const config::Settings& settings, const Mute& mute) {
    auto database = open_history(db, store::Access::write, settings);
    database.write([&] { store::mute(database, mute); });
}

} // namespace regress::app
