#pragma once

#include "analysis/history/results.h"
#include "analysis/levels/segment.h"

/// The figures that stand for a segmented series: at one run, across some runs, and today.
namespace regress::analysis {

/// Fewer results than this tell no level from a spike, so each stands for itself.
inline constexpr std::size_t least_results = 6;

/// The results that stand for a series at one of them, newest first: up to twelve of its level, no later than it and
/// no earlier than `oldest`, with no outlier. They are of the kind of machine that `like` is, if any are, and put as
/// that host would have given them. If there are none, it is the level itself.
[[nodiscard]] std::vector<double> sample_at(const Segmentation& series, ResultIndex result, stats::Host like,
                                            ResultIndex oldest = {});

/// Whether its level may be shown in place of a result.
[[nodiscard]] bool level_stands_for(const Segmentation& series, ResultIndex result);

/// What a host adds to the series' newest results.
[[nodiscard]] double offset_of(const Segmentation& series, stats::Host host);

/// Where a series is now, going by its results from `oldest` on.
struct Today {
    double figure = 0;
    std::size_t results = 0; ///< that it rests on
};
[[nodiscard]] Today today_of(const Segmentation& series, ResultIndex oldest, stats::Host like);

/// From the level at one run to that at a later one, whether or not the series changed between them.
struct Crossing {
    Move move;
    double noise = 0;
    double error = 0;
    std::size_t fewest_results = 0; ///< on one side
};

/// Nothing if the series has no results on one side. It reads none after `last`.
[[nodiscard]] std::optional<Crossing> crossing_of(Key key, RunIndex start, RunIndex end, RunIndex last,
                                                  const Results& results, const Origins& origins,
                                                  const config::Policy& policy);

} // namespace regress::analysis
