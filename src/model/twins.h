#pragma once

#include "model/history.h"

#include <span>

/// Which series that has stopped a new one continues. Twins have one benchmark, metric, unit and machine, and differ in
/// their other fields. The nearest are paired first.
namespace regress {

/// When a key has results, in all or in one stint.
struct Lifetime {
    Key key = nullptr;
    RunIndex first;
    RunIndex last;
    std::optional<Point> oldest; ///< of its results that have a value
    std::optional<Point> newest;
    std::vector<RunIndex> runs; ///< in the order in which they were added

    /// Takes in a result, in any order of runs.
    void add(const Point& point);
    void add(const Lifetime& other);
};

[[nodiscard]] Lifetime lifetime_of(Key key, const Point& point);

/// Text that is equal for keys that may be twins.
[[nodiscard]] std::string family_of(const SeriesKey& key);

/// One family at the run in which some of its keys begin.
struct Turnover {
    std::vector<const Lifetime*> stopped; ///< and not yet continued
    std::vector<const Lifetime*> begun;
    std::vector<const Lifetime*> going_on;
};

/// No key is in two of them. There is none between two cases of a sweep whose other cases go on, and none for a
/// benchmark that may have moved to either of two places.
[[nodiscard]] std::vector<Succession> match_twins(const Turnover& turnover);

} // namespace regress
