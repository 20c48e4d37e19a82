#pragma once

#include "stats/change_points.h"
#include "stats/correlation.h"
#include "stats/noise_density.h"

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace regress::stats {

// A step is looked for in this many recent nights. Older nights are the baseline.
constexpr std::size_t onset_window = 12;

// Noise is learnt only from nights at least this old, so that a fresh step does not pass for noise.
constexpr std::size_t settling_nights = 4;

/// What a suite has shown so far, which stands in for a benchmark's own history while that is short.
struct NoisePrior {
    double scale = 0.03;     ///< before any data: a middling benchmark on shared hardware
    double ordinary_z = 2.4; ///< below this for every recent stretch, no Bayes factor can matter
    CorrelationPrior correlation;
    NoiseDensity shape = NoiseDensity::generic();
};

/// The evidence that a step began some number of nights ago.
struct Onset {
    double bayes = 1; ///< the Bayes factor against no step in the window
    double before = 0;
    double size = 0;
    double error = 0;
    unsigned nights = 0; ///< nights with a result since then
};
using Onsets = std::array<Onset, onset_window>; ///< by age: 0 is tonight

/// Follows one series night by night: its level, its noise, and the evidence for a recent step.
///
/// Model: values are a level plus noise of a learnt `NoiseDensity`. For each onset in the window, the Bayes factor
/// integrates the old level over the baseline's posterior and the new level over `size_density`, both on grids.
class Tracker {
public:
    struct Point {
        std::uint32_t night = 0;
        float value = 0;
        float inflation = 1;
        float residual = 0; ///< from its level, and divided by `inflation`
    };

    explicit Tracker(double min_effect) : min_effect_(min_effect) {}

    void reserve(std::size_t nights) { points_.reserve(nights); }
    void observe(std::size_t night, double value, double inflation, double floor, const NoisePrior& prior);

    /// Asks the processor for the window's points. A fleet's do not fit its cache, and waiting for them would take a
    /// fifth of the time.
    void prefetch() const {
        constexpr std::size_t points_per_line = 64 / sizeof(Point);
        for (std::size_t back = 0; back <= std::min(onset_window, points_.size()); back += points_per_line) {
            __builtin_prefetch(points_.data() + (points_.size() - back));
        }
    }

    /// Updates `onsets()` for tonight.
    void weigh(std::size_t tonight, const NoisePrior& prior);

    /// Starts a new level at `night`.
    void cut(std::size_t night, const NoisePrior& prior);

    /// Forgets the noise before `night`.
    void forget_noise(std::size_t night, const NoisePrior& prior);

    /// Null on the many nights when the recent values are plainly ordinary.
    [[nodiscard]] const Onsets* onsets() const { return notable_ ? onsets_.get() : nullptr; }

    [[nodiscard]] const std::vector<Point>& points() const { return points_; }
    [[nodiscard]] std::size_t index_of(std::size_t night) const; ///< of the first point on or after it
    [[nodiscard]] std::size_t level_start() const { return level_start_; }
    [[nodiscard]] std::size_t noise_start() const { return noise_start_; }
    [[nodiscard]] double level() const { return level_; }
    [[nodiscard]] double scale() const { return scale_; }
    [[nodiscard]] double rho() const { return rho_; }
    [[nodiscard]] double min_effect() const { return min_effect_; }
    [[nodiscard]] std::size_t noise_count() const { return noise_count_; }

    /// The values of points `first` up to `end`.
    [[nodiscard]] std::vector<double> values(std::size_t first, std::size_t end) const;

private:
    struct Level {
        double value = 0;
        double nights = 0; ///< how many ordinary nights its points are worth
    };
    [[nodiscard]] Level level_of(std::size_t first, std::size_t end, double scale) const;
    [[nodiscard]] double unseen_mode(std::size_t split, const Onset& step) const;

    /// The likelihood of no step up to each point of the window, and the level that goes with it.
    struct Baseline {
        std::array<double, onset_window + 1> mass{};
        std::array<double, onset_window + 1> level{};
        double nights = 0;
    };
    [[nodiscard]] Baseline weigh_baseline(std::size_t first, double scale) const;
    void refit(const NoisePrior& prior);
    [[nodiscard]] std::vector<double> settled_residuals() const;
    [[nodiscard]] bool looks_ordinary(std::size_t first, double ordinary_z) const;

    std::vector<Point> points_;
    std::size_t level_start_ = 0;
    std::size_t noise_start_ = 0;
    std::size_t settled_ = 0; ///< points before this one have residuals
    std::size_t next_refit_ = 0;
    std::size_t noise_count_ = 0;
    double min_effect_;
    double floor_ = 0;
    double level_ = 0;
    double scale_ = 0;
    double rho_ = 0;
    bool notable_ = false;
    std::unique_ptr<NoiseDensity> density_; ///< made when first needed after a refit
    std::unique_ptr<Onsets> onsets_;
};

} // namespace regress::stats
