#pragma once

#include "config/settings.h"
#include "ingest/reader.h"
#include "model/view.h"
#include "store/profiles.h"

/// The profiles that runs bring with them: kept with each run, and compared across a signal.
namespace regress::app {

/// What `--profile BENCHMARK=FILE` says. Where the file is within tonight's folder, earlier nights have theirs too.
[[nodiscard]] ProfilePlace profile_place(const std::string& flag, const fs::path& tonight);

/// For each run, oldest first, the summaries of its profiles. One that cannot be read costs a warning, and not the
/// night.
[[nodiscard]] std::vector<std::vector<store::RunProfile>> summarise_profiles(std::span<const Run> runs,
                                                                             std::span<const ProfilePlace> places);

/// Warns of each place that gives tonight no profile.
void warn_of_missing_profiles(const Run& tonight, std::span<const ProfilePlace> places);

enum class Explained { open, all };

/// Says for each confirmed signal which functions account for it, from the profiles in the runs' folders.
void explain_signals(Listing& listing, std::span<const ProfilePlace> places, Explained which);

/// The same from a history, within a transaction.
void explain_signals(Listing& listing, store::Database& database, Explained which);

} // namespace regress::app
