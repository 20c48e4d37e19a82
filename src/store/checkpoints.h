#pragma once

#include "model/timeline.h"
#include "store/blobs.h"
#include "store/database.h"

#include <iosfwd>

/// The detector's saved state. It is a cache, which is no part of the log and can be rebuilt from the runs.
namespace regress::store {

struct RunVersion {
    RunNumber number = RunNumber::none;
    std::int64_t revision = 0;
    bool operator==(const RunVersion&) const = default;
};

struct Checkpoint {
    std::string method;           ///< stands for the release's statistics, the settings and the renames
    std::vector<RunVersion> runs; ///< that the state has seen, in order
};

using StateWriter = std::function<void(std::ostream&, const std::function<SeriesId(Key)>&)>;
using StateReader = std::function<bool(std::istream&, const std::function<Key(SeriesId)>&)>;

[[nodiscard]] std::optional<Checkpoint> checkpoint(Database& database, const std::string& scope);
void save_state(Database& database, const std::string& scope, const Checkpoint& checkpoint, const StateWriter& save);

/// Gives what `load` gives. A damaged state ends early.
[[nodiscard]] bool load_state(Database& database, const std::string& scope, const StateReader& load);

} // namespace regress::store
