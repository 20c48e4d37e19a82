#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

/// A *stay* is a stretch of results in a row that lie beyond a boundary. A brief one is a *visit*: a spike, a burst, or
/// a turn in a second mode. Whether a stay is a new level depends on where the series has been before.
///
/// Model: each result is beyond the boundary with a chance that has a Beta prior, and is learnt from the results just
/// before the stay. This needs no shape of the noise, and looks no further ahead than the stay itself, so it says the
/// same on the night as with hindsight.
namespace regress::stats {

// The fewest results that make a level in the middle of a series.
constexpr std::size_t least_level = 3;

// A stay of this many results was a level, and no visit.
constexpr std::size_t long_stay = 12;

// How far back visits count: six weeks of nights.
constexpr std::size_t visit_memory = 40;

// A quiet timing wanders by less than this all the time, so a smaller step needs a model of its noise to be found.
constexpr double visible_size = 0.03;

// A reader sees a move of this size at a glance, in all but the noisiest charts.
constexpr double large_size = 0.15;

// A large move that has held for this many results is a level, even in a series that keeps making such moves.
constexpr std::size_t settled_stay = 6;

// The prior probability that a benchmark changes on a given run: about twice a year.
constexpr double changes_per_result = 1.0 / 200;

/// The chance that results are a change, when noise alone would make them with the given chance.
[[nodiscard]] constexpr double chance_of_change(double by_chance) {
    return changes_per_result / (changes_per_result + by_chance);
}

/// One side of a boundary.
struct Beyond {
    double boundary = 0;
    bool is_above = true;

    [[nodiscard]] bool holds(double value) const { return is_above ? value > boundary : value < boundary; }
};

struct Visits {
    std::size_t count = 0;
    std::size_t longest = 0;
    std::size_t results = 0; ///< in all of them
    std::size_t among = 0;   ///< the results that were looked at
    bool follows_long_stay = false;

    /// One visit may be a spike.
    [[nodiscard]] bool is_habit() const { return count > 1; }

    /// Spikes come alone.
    [[nodiscard]] bool is_mode() const { return longest > 1 || follows_long_stay; }
};

/// The visits in the newest of some results, back to the last long stay.
[[nodiscard]] Visits visits_in(std::span<const double> past, Beyond side);

/// The chance that one more visit, once begun, lasts so many results.
[[nodiscard]] double chance_of_lasting(const Visits& visits, std::size_t results);

/// What is known of a series' noise without looking at it.
struct Resolution {
    double least = 0;       ///< the smallest change that matters
    double floor = 0;       ///< of the noise, as from rounding
    bool countable = false; ///< it may have no noise at all, and then one result shows any change
};

/// A stay that the results alone show to be a level.
struct Stay {
    std::size_t first = 0;
    std::size_t end = 0;
    Beyond side;
    double size = 0;
    double probability = 0;
};

/// The stay that begins with a jump at `first`, if it is a level. Only one that ends the series may be shorter than
/// `least_level`.
[[nodiscard]] std::optional<Stay> stay_at(std::span<const double> values, std::size_t first,
                                          const Resolution& resolution);

} // namespace regress::stats
