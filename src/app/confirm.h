#pragma once

#include "app/history_source.h"
#include "model/view.h"

namespace regress::app {

/// Settles the suspected steps of a listing by an A/B test of each one's two ends, with the settings' recipe. One that
/// it bears out is confirmed, and one that it rules out is recorded as a false alarm. Says whether any was settled.
bool confirm_suspicions(const Listing& listing, store::Database& database, const HistorySource& source,
                        const config::Settings& settings);

} // namespace regress::app
