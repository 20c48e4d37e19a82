#pragma once

#include "store/profiles.h"
#include "store/runs.h"

namespace regress::app {

struct Added {
    RunNumber number = RunNumber::none;
    bool changed = false;
};

/// Puts a run into a history, within a write. One that is known by its id and commit, or by its commit and time, gains
/// whatever trials are new.
Added add_run(store::Database& database, Run run, Stamp stamp = 0, std::span<const store::RunProfile> profiles = {});

/// An identity that no stored run has, for results that must not join one.
[[nodiscard]] std::string unused_identity(store::Database& database, const Run& run);

} // namespace regress::app
