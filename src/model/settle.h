#pragma once

#include "model/twins.h"

/// The one owner of the question which series a result belongs to. When a key stops and a near twin begins, the twin
/// continues it. Keys that have results side by side stay apart. The answer follows from the runs alone, so it is the
/// same for files and for a database, and a later run may correct it.
namespace regress {

/// Those of some keys that may belong with another, in groups. Only their lifetimes matter to `find_successions`.
[[nodiscard]] std::vector<std::vector<Key>> related_keys(std::span<const Key> keys);

[[nodiscard]] Successions find_successions(std::vector<Lifetime> lifetimes, std::span<const RunInfo> runs);

/// A result as a part of its series.
[[nodiscard]] Result settled(Result result, const Successions& successions);

/// Joins the series that continue each other, and notes where in `History::successions`. The series are in key order.
[[nodiscard]] History settle_identity(History history);

/// The same for runs, oldest first.
void settle_identity(std::span<Run> runs);
void settle_identity(Run& run, const Successions& successions);

/// Gives the results of one more run the keys of the known series that they continue, and tells how. Unlike a history,
/// it pairs rivals by value even where their settings differ, so the caller must heed `is_by_value`.
std::vector<Succession> continue_series(std::span<const Lifetime> known, std::span<Measurement> results);

/// These do not list their runs.
[[nodiscard]] std::vector<Lifetime> lifetimes_in(const History& history);
[[nodiscard]] std::vector<Lifetime> lifetimes_in(std::span<const Measurement> results);

} // namespace regress
