#pragma once

#include "model/episode.h"

#include <memory>

/// What `detect` and the page say of a series.
namespace regress {

/// A change in one series, with its figures.
struct Change {
    Episode episode;
    ResultIndex first;     ///< the first result after it
    RunIndex previous_run; ///< of the result before that
    RunIndex baseline_run; ///< where the level before it began
    bool is_stay = false;  ///< the results alone show it, without a model of their noise
    double p_value = 0;    ///< of a change of level, by the test behind its interval; 0 where the results are too few
};

/// The runs in which one machine took part.
struct MachineRuns {
    std::vector<RunIndex> runs;
    std::vector<std::uint32_t> kinds; ///< for each run of the history, its kind of machine as the results show it
};

/// What is drawn through a series' results. In a pool, it is that of the series' usual host.
struct Chart {
    struct Level {
        RunIndex first_run;
        double value = 0;
    };
    struct Factor {
        RunIndex run;
        double value = 1;
    };
    std::vector<Level> levels;
    std::vector<RunIndex> apart; ///< the runs for whose results the level cannot stand
    std::vector<Factor> factors; ///< by which a run's host differs, where it does
};

struct SeriesFindings {
    std::size_t series = 0; ///< its place in the history
    Key key = nullptr;
    std::size_t points = 0;
    double noise = 0; ///< of the newest results about their levels, as a share of the level
    double min_effect = 0;
    Better better = Better::lower; ///< as the settings have it
    std::vector<Change> changes;
    Chart chart; ///< only on request
    std::shared_ptr<const MachineRuns> machine;
};

} // namespace regress
