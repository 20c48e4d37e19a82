#pragma once

#include "config/settings.h"
#include "store/old_formats/migrate.h"

namespace regress::app {

/// The first release stored no signals, and found them anew each night. This finds and stores those of its runs, as
/// told already and under the ids that it gave them, unless a later release has done so.
void find_first_signals(store::Database& database, const store::FirstRelease& old, config::Settings settings);

} // namespace regress::app
