#pragma once

#include "stats/suite.h"
#include "stats/watch/tracker.h"

#include <span>

namespace regress::stats {

/// How one benchmark's newest value stands out from its level.
struct Excursion {
    double size = 0;
    bool huge = false;         ///< far outside its noise, and large in itself
    bool overwhelming = false; ///< near a doubling, and beyond anything that the benchmark did before
    bool confirmed = false;    ///< each of several trials shows it
    bool exact = false;        ///< a count that had never varied
};

/// Judges `value`, which the tracker has not yet seen.
[[nodiscard]] Excursion measure_excursion(const Tracker& tracker, double value, double inflation,
                                          const Reading& reading, const BenchmarkTraits& traits);

/// Decides whether a change seen on one night only may fire at once.
///
/// One night cannot tell a step from a passing disturbance by its likelihood, since both put the value anywhere.
/// It can by experience: the suite's excursions that were gone by the next night set the record to beat.
class FirstNightRule {
public:
    /// Learns from the last night's excursions that did not last.
    void note_passing(std::span<const Excursion> passed);

    [[nodiscard]] bool is_decisive(std::span<const Excursion> members) const;

    /// Whether so many leapt at once that their number alone decides.
    [[nodiscard]] bool is_crowd(std::span<const Excursion> members) const;

    /// The same for a move of the whole suite.
    [[nodiscard]] static bool is_decisive_for_suite(const Tracker& suite, double wildness);

private:
    std::size_t nights_ = 0;
    std::size_t most_huge_ = 0;
    std::size_t confirmed_nights_ = 0;
    std::size_t overwhelming_nights_ = 0;
};

} // namespace regress::stats
