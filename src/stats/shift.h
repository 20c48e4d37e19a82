#pragma once

#include "stats/change_points.h"

#include <optional>
#include <vector>

namespace regress::stats {

/// One benchmark's part in a shift.
struct Mover {
    std::size_t benchmark = 0;
    double before = 0; ///< the level; for a change of variance, the standard deviation
    double after = 0;
    double error = 0;
    double noise = 0; ///< its usual night-to-night standard deviation
    bool returned = false;

    [[nodiscard]] double size() const { return after - before; }
};

/// All the benchmarks that one cause moved, followed from the first suspicion to the recovery. Times are nights.
struct Shift {
    ChangeShape shape = ChangeShape::step;
    bool suite_wide = false;
    bool slight = false;        ///< a small step, which may be a piece of a drift
    std::size_t first_seen = 0; ///< with `lead`, this names the shift for good
    std::size_t lead = 0;       ///< the benchmark that first stood out
    std::size_t last_seen = 0;
    std::optional<std::size_t> fired;
    std::optional<std::size_t> recovered;
    std::size_t onset = 0; ///< the likeliest first night after the change
    Stretch range;         ///< the nights that may be the onset
    double probability = 0;
    std::vector<Mover> movers;
};

} // namespace regress::stats
