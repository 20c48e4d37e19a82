#pragma once

#include "model/findings.h"

namespace regress {

/// What one run says about one series, condensed.
struct Point {
    double value = 0; ///< the median of the trials' centres
    std::uint32_t run = 0;
    float error = 0;        ///< the standard error that the iterations alone imply
    float trial_spread = 0; ///< the standard deviation between trials
    std::uint16_t trials = 1;
    Status status = Status::ok;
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

/// A series that goes on under another version of its system or source.
struct Succession {
    Key former = nullptr;
    Key key = nullptr;   ///< of its newest version
    std::size_t run = 0; ///< the first after `former`
    Difference difference;
};

/// Runs in order, oldest first, and every series in them.
struct History {
    std::vector<RunInfo> runs;
    std::vector<Series> series;
    std::vector<Succession> successions; ///< where versions have been joined
};

} // namespace regress
