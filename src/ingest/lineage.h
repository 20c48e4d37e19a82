#pragma once

#include "model/run.h"

#include <functional>
#include <span>
#include <unordered_map>
#include <unordered_set>

namespace regress::ingest {

/// What may change in a series' scope. A benchmark that moves to another file is still itself. One that is run with
/// other arguments is not, unless the user has asked to compare the two.
enum class Leeway { location, anything };

/// Finds the known series that a result continues, when its scope is new: it has moved, its harness says more than
/// before, or the series was stored without a scope. No two results of one run ever continue the same series.
class Lineage {
public:
    /// A known series' last good result, to choose between namesakes.
    using LastResult = std::function<std::optional<Measurement>(Key)>;

    explicit Lineage(Leeway leeway) : leeway_(leeway) {}
    void know(Key key);
    [[nodiscard]] bool knows(Key key) const { return known_.contains(key); }

    struct Link {
        Key known = nullptr;
        Key fresh = nullptr;
    };

    /// Gives such results the keys that they continue. The series in `taken` are in the run already.
    std::vector<Link> join(std::span<Measurement> results, const LastResult& last,
                           std::unordered_set<Key> taken = {}) const;

private:
    [[nodiscard]] std::vector<Key> candidates(Key fresh, const std::unordered_set<Key>& taken) const;

    Leeway leeway_;
    std::unordered_set<Key> known_;
    std::unordered_map<Key, std::vector<Key>> by_name_; ///< by each key without its scope
};

/// Makes each series of some runs, oldest first, go on under the key that it first had.
void join_series(std::span<Run> runs, Leeway leeway);

} // namespace regress::ingest
