#pragma once

#include "analysis/history/machine.h"

namespace regress::analysis {

/// A dozen runs pin a level down, and are recent enough to be the level that people have in mind.
inline constexpr std::size_t most_runs = 12;

/// A result this many times the noise from its level is a spike, or the first of a new level.
inline constexpr double apart_z = 4;

/// The results that a level must last, as for `nightly`.
inline constexpr std::size_t least_lasting = 3;

/// Fewer results than this tell no level from a spike, so each stands for itself.
inline constexpr std::size_t least_results = 6;

/// One series' results, each with the level that it belongs to.
///
/// The levels are those of hindsight, with two corrections. A level must last three results, as for `nightly`. And
/// results that stand apart together for that long are a level, though hindsight may put them down to the machine. At
/// either end fewer will do, if they lie over twice as far out as any other spike.
class Levels {
public:
    Levels(const Machine& machine, std::size_t benchmark, const stats::Hindsight& hindsight,
           const stats::Traits& traits);

    /// The place of a run's result, if it has a value.
    [[nodiscard]] std::optional<std::size_t> place_of(std::size_t run) const;

    /// The results of the level at `place`, less its spikes, back to run `oldest`, on the kind of machine of the result
    /// at `like`. If there are none, its own, or for a spike the level itself.
    [[nodiscard]] std::vector<Trial> runs_at(std::size_t place, std::size_t oldest, std::size_t like) const;

    /// Whether the series bears out a change from one result to a later one.
    [[nodiscard]] bool has_change(std::size_t earlier, std::size_t later) const;

    [[nodiscard]] bool is_spike(std::size_t place) const { return results_[place].is_spike; }

    /// The series with every level moved to that at `place`, and without spikes: its noise alone.
    [[nodiscard]] Series noise_at(std::size_t place) const;

private:
    struct Result {
        Point point;
        std::uint32_t kind = 0;
        double reading = 0; ///< on the series' scale, less what its kind of machine adds
        double level = 0;
        bool is_spike = false;
    };

    void drop_short_levels();
    void raise_lasting_spikes();
    void raise_first_results();
    [[nodiscard]] bool is_short() const;
    [[nodiscard]] bool differ(std::size_t one, std::size_t other) const;

    Key key_;
    Scale scale_;
    double noise_ = 0;
    std::vector<Result> results_;
};

} // namespace regress::analysis
