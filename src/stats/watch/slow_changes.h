#pragma once

#include "stats/watch/tracker.h"

/// What a tracked series shows over more nights than the window for steps holds.
namespace regress::stats {

struct SlowChange {
    ChangeShape shape = ChangeShape::drift;
    std::size_t onset = 0; ///< these three are nights
    std::size_t first = 0;
    std::size_t last = 0;
    double before = 0;
    double after = 0;
    double error = 0;
};

/// A move since point `anchor` that was too gradual or too small for the window: the first and last thirds of the
/// points differ by six standard errors. It is a drift unless one step explains it better.
[[nodiscard]] std::optional<SlowChange> find_slow_move(const Tracker& tracker, std::size_t anchor);

/// Whether what looks like a step at `night` is part of a ramp.
[[nodiscard]] std::optional<SlowChange> as_ramp(const Tracker& tracker, std::size_t night);

/// A jump in noise: most of the last twelve successive differences are far larger than the noise before them.
[[nodiscard]] std::optional<SlowChange> find_noise_jump(const Tracker& tracker);

} // namespace regress::stats
