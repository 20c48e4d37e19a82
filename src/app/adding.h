#pragma once

#include "store/profiles.h"
#include "store/runs.h"

#include <unordered_set>

namespace regress::app {

struct Added {
    RunNumber number = RunNumber::none;
    bool changed = false;
};

/// Puts runs into a history, within one write. It decides which stored run each is part of, and which stored series
/// each result continues.
class RunAdder {
public:
    explicit RunAdder(store::Database& database);

    /// A run that is known by its id and commit, or by its commit and time, gains whatever trials are new.
    Added add(Run run, Stamp stamp = 0, std::span<const store::RunProfile> profiles = {});

private:
    using Links = std::vector<std::pair<Key, Key>>; ///< from a stored key to that of tonight

    /// Gives results the keys of the series that they continue.
    [[nodiscard]] Links continue_series(Run& run, RunNumber number);
    [[nodiscard]] bool may_continue(const Run& run) const;

    store::Database& database_;
    std::unordered_set<Key> known_;
    bool knows_all_ = false; ///< whether `known_` has exactly the keys of the runs
    bool has_condition_dimensions_ = false;
};

/// An identity that no stored run has, for results that must not join one.
[[nodiscard]] std::string unused_identity(store::Database& database, const Run& run);

} // namespace regress::app
