#pragma once

#include "config/settings.h"
#include "git/file_ref.h"
#include "store/database.h"

/// All that the program knows of older stored formats starts here.
namespace regress::app {

/// For a database of format 1 to 4. Format 1 stored no signals, so they are found again, with these settings.
void migrate_database(store::Database& database, int format, const config::Settings& settings);

constexpr int old_ref_depth = 3; ///< of its folders

/// Takes in a ref of format 1, with what was deleted from it. Doing so again changes nothing.
void migrate_ref(store::Database& database, const git::FileRef& ref, const config::Settings& settings);

} // namespace regress::app
