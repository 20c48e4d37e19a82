#pragma once

#include "app/history_source.h"
#include "model/view.h"

/// What people decide about signals.
namespace regress::app {

struct Triage {
    Listing listing;
    std::vector<Mute> mutes;
};
[[nodiscard]] Triage list_triage(const HistorySource& source, const config::Settings& settings);

/// The signals of a database or of result files.
[[nodiscard]] Listing list_signals(const HistorySource& source, const config::Settings& settings);

/// Whether an id must be that of a signal.
enum class Unknown { refused, allowed };

/// Records facts and notes on the signal that goes by `id`, and gives its id of today.
std::string decide(const HistorySource& source, const config::Settings& settings, const std::string& id,
                   std::vector<Fact> facts, Unknown unknown, const Labels& notes = {});

/// Warns if the newest results still show a good part of a signal's change.
void warn_unless_fixed(const HistorySource& source, const config::Settings& settings, const std::string& id);

void mute(const std::string& db, const config::Settings& settings, const Mute& mute);

} // namespace regress::app
