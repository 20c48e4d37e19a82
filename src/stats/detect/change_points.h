#pragma once

#include "stats/detect/advance.h"
#include "stats/robust.h"

#include <span>
#include <vector>

namespace regress::stats {

struct ChangePoint {
    std::size_t index = 0; ///< the first point after the change
    Stretch range;         ///< holds `index` with 95% probability; for a drift, the points that it spans
    ChangeKind kind = ChangeKind::step;
    double before = 0; ///< the level; for a change of variance, the standard deviation
    double after = 0;
    double probability = 0;
};

/// One series, in the form that `find_change_points` judges.
struct SeriesPoints {
    std::vector<double> values;
    std::vector<double> inflations; ///< how many times noisier than usual each point is known to be
    std::vector<double> hazards;    ///< the prior probability of a change just before each point
    double scale_floor = 0;         ///< the least noise to assume, such as that of rounding; above zero
    bool countable = false;         ///< a count changes often, and has little noise between its changes
};

struct LevelFit {
    std::vector<ChangePoint> changes;
    std::vector<double> levels; ///< the fitted level at each point
    double scale = 0;           ///< the standard deviation about the levels
};

/// Every change in one series, with hindsight.
///
/// Changes of variance are found first, from successive differences. Steps come from `jump_probabilities`, run
/// once with the suite's noise shape and again with the shape and autocorrelation of the series' own residuals.
/// Steps that a straight line explains better become one drift.
[[nodiscard]] LevelFit find_change_points(const SeriesPoints& series, const NoisePrior& prior);

/// How much better, in nats, a straight line fits `values` than `levels` do. Each point counts at most as a
/// miss of three standard deviations.
[[nodiscard]] double line_advantage(std::span<const double> values, std::span<const double> levels, double scale);

} // namespace regress::stats
