#pragma once

#include "model/run.h"
#include "model/succession.h"

namespace regress {

/// What one run says about one series, condensed. It is kept to 24 bytes, since a fleet has tens of millions.
struct Point {
    double value = 0; ///< the median of the trials' centres
    RunIndex run;
    float error = 0;        ///< the standard error that the iterations alone imply
    float trial_spread = 0; ///< the standard deviation between trials
    std::uint8_t trials = 1;
    Status status = Status::ok;
    std::int16_t skew_steps = 0; ///< see `skew`

    static constexpr double skew_step = 1.0 / 8192;
    static constexpr std::int16_t unknown_skew = INT16_MIN;

    /// The logarithm of the iterations' mean over `value`.
    [[nodiscard]] double skew() const { return skew_steps * skew_step; }
    [[nodiscard]] bool has_mean() const { return status == Status::ok && skew_steps != unknown_skew; }
};

/// One series' point in a run.
struct Result {
    Key key = nullptr;
    Point point;
};

struct Series {
    Key key = nullptr;
    std::vector<Point> points; ///< in order of run; a run with no result has no point
};

/// Runs in order, oldest first, and every series in them.
struct History {
    std::vector<RunInfo> runs;
    std::vector<Series> series;
    Successions successions; ///< see `settle_identity`

    /// It has runs.
    [[nodiscard]] RunIndex newest() const { return RunIndex(runs.size()) - 1; }
};

} // namespace regress
