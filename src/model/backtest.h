#pragma once

#include "model/view.h"

namespace regress {

/// Whether the runs after a signal bore it out.
enum class Fate { held, faded, too_recent };

struct ToldSignal {
    SignalView signal; ///< as it was when it was new
    RunIndex run;
    std::optional<RunIndex> recovered_run;
    Fate fate = Fate::held;
};

/// A step that anybody would see in the chart.
struct PlainStep {
    Key key = nullptr;
    RunIndex previous_run;
    RunIndex run;
    Move move;
    std::optional<RunIndex> told_run; ///< absent if it was lost
    bool is_in_time = false;
};

/// The signals that were first listed with a probability in one band, and how many of them held.
struct CalibrationBand {
    double up_to = 1;
    std::size_t signals = 0;
    double stated = 0; ///< the sum of their probabilities
    std::size_t held = 0;
};

struct Backtest {
    std::vector<RunInfo> runs;
    std::size_t series = 0;
    std::vector<ToldSignal> told;
    std::vector<PlainStep> plain_steps;
    std::array<CalibrationBand, 5> calibration{{{0.25}, {0.5}, {0.75}, {0.9}, {1}}};
};

} // namespace regress
