#pragma once

#include "model/difference.h"
#include "model/indexes.h"
#include "model/key.h"

#include <unordered_map>
#include <unordered_set>

/// A series may be recorded under several keys in turn: it moves to another file, its phone gets a new system, or its
/// harness changes a default. It is one series all the same, and goes by its newest key.
namespace regress {

/// What made a series change its key. Of several reasons, the last of these counts.
enum class Why {
    respelled, ///< the same values in other words, or a harness that says more or less
    moved,     ///< to another file or program
    setting,
    version ///< of its system, card or source
};

/// In a signal's environment, this starts the name of a setting or a place that changed with it.
constexpr std::string_view setting_prefix = "setting ";

struct Succession {
    Key from = nullptr;
    Key to = nullptr;
    RunIndex run; ///< the first of `to`
    Why why = Why::respelled;
    std::vector<Difference> differences; ///< in settings, places and versions; a side that lacks the field is empty
    bool is_by_value = false;            ///< it had rivals, and was only the nearest in value
};

/// What changed in a series' key across some runs.
struct KeyChanges {
    std::vector<Difference> differences; ///< named as facts of the environment
    bool has_new_version = false;
};

/// How the keys of a history belong together.
struct Successions {
    std::unordered_map<Key, Key> newer; ///< from each key that a series no longer goes by, to the one that it does
    std::unordered_set<Key> failing;    ///< of those, the ones whose results are failures of the series
    std::unordered_map<Key, std::vector<Succession>> of_series; ///< oldest first

    /// The key under which a series goes on; also for a series of means.
    [[nodiscard]] Key newest(Key key) const;

    /// After run `start`, and by run `end`.
    [[nodiscard]] KeyChanges between(Key key, RunIndex start, RunIndex end) const;

    /// Changes whenever a key joins or leaves a series.
    [[nodiscard]] std::string digest() const;
};

} // namespace regress
