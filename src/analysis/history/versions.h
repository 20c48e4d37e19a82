#pragma once

#include "model/episode.h"
#include "model/history.h"

#include <span>

/// A new version of a phone's system, or a new hash of a benchmark's source, gives its results another key. If the old
/// key stops where the new one begins, they are one series, which goes on under the newest. Versions that run side by
/// side stay apart.
namespace regress::analysis {

/// The first and last run in which a key has a result.
struct Lifetime {
    Key key = nullptr;
    RunIndex first;
    RunIndex last;
};

/// The keys that differ from another only in a version.
[[nodiscard]] std::vector<Key> versioned_keys(std::span<const Key> keys);

/// Text that is equal for the metrics of one benchmark on one machine, in all its versions.
[[nodiscard]] std::string metric_group_of(const SeriesKey& key);

[[nodiscard]] std::vector<Succession> successions_of(std::vector<Lifetime> lifetimes);

/// Joins each series to its successors, and notes where in `History::successions`.
[[nodiscard]] History join_versions(History history);

/// The change of version, if any, that a series had after run `start` and by run `end`.
[[nodiscard]] std::optional<Difference> version_between(std::span<const Succession> successions, Key key,
                                                        RunIndex start, RunIndex end);

/// What changed in the environment across one of a series' changes, its version and conditions included.
[[nodiscard]] std::vector<Difference> environment_changes(const History& history, const Episode& episode);

} // namespace regress::analysis
