#pragma once

#include "analysis/nightly/nightly.h"
#include "app/history_source.h"

/// Judging a database. The caller has begun a transaction.
namespace regress::app {

/// Brings a branch's stored signals up to date with its runs, tells those that are news, and lists them. Only the
/// runs since the detector's checkpoint are read, unless an earlier run, the settings or the release has changed.
/// `tonight` is the run to judge; none for the newest.
[[nodiscard]] Listing judge_stored(store::Database& database, const HistorySource& source,
                                   const config::Settings& settings, RunNumber tonight);

/// What that would list, for a command that only looks. It writes nothing.
[[nodiscard]] Listing list_stored(store::Database& database, const HistorySource& source,
                                  const config::Settings& settings, analysis::Reach reach = analysis::Reach::news);

/// The same signals, with those that are not listed and before any is told.
[[nodiscard]] std::vector<Signal> signals_of(store::Database& database, const Branch& branch,
                                             const config::Settings& settings);

/// Confirms a suspected signal on evidence from outside the history.
void confirm_stored(store::Database& database, const HistorySource& source, const std::string& id, double probability);

} // namespace regress::app
