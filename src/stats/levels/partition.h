#pragma once

#include "stats/levels/stays.h"
#include "stats/robust.h"

/// Turns proposals of where a series changed into levels that its values bear out. Each level is a median.
///
/// Stays that no detector proposed are added. Cuts too near each other for a level between them become one. Each is
/// moved to where the values put it, and dropped unless they show it. A drift is a staircase of short levels, and so is
/// the end of a level that has wandered; the edges of those stairs are no changes.
namespace regress::stats {

// A dozen results pin a level down, and are recent enough to be the level that people have in mind.
constexpr std::size_t level_results = 12;

/// Places are those of the first value after a change.
struct Cut {
    std::size_t first = 0;
    Stretch range;       ///< where it may lie; for a drift, the values that it spans
    double expected = 0; ///< its size, going by whoever proposed it; 0 if only the values can say
    double probability = 0;
    bool is_drift = false;
    bool is_stay = false;               ///< the values alone show it
    bool is_told = false;               ///< people have heard of it, so a rival for the same move gives way
    bool may_be_young = false;          ///< the forward detector answers for a last level of a value or two
    double shared = 0;                  ///< the size of a step that the whole suite made there
    std::vector<std::size_t> proposals; ///< that it stands for, by their place in the list
};

struct Plateau {
    std::size_t first = 0;
    std::size_t end = 0;
    double value = 0;

    [[nodiscard]] std::size_t size() const { return end - first; }
};

struct Partition {
    struct Change {
        Cut cut;
        std::size_t before = 0; ///< this and `after` are places in `levels`
        std::size_t after = 0;
        double noise = 0; ///< of the values near it; 0 if they are too few to say
    };
    std::vector<Plateau> levels;
    std::vector<Change> changes; ///< in order
};

/// What is known of the values beside themselves. Either list may be empty.
struct Background {
    std::vector<double> measured; ///< the values without offsets that may be mistaken; a stay must show in these too
    std::vector<bool> is_repeat;  ///< of the commit before it
};

[[nodiscard]] Partition partition(std::span<const double> values, std::vector<Cut> proposed,
                                  const Resolution& resolution, const Background& background = {});

/// The noise from one value to the next, which steps barely touch.
[[nodiscard]] double scatter_of(std::span<const double> values);

/// The same from their median move, which frequent flips do not touch either.
[[nodiscard]] double calm_scatter_of(std::span<const double> values);

/// The standard error of the difference between the medians of so many values.
[[nodiscard]] double error_between(double noise, std::size_t before, std::size_t after);

} // namespace regress::stats
