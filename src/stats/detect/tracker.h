#pragma once

#include "stats/detect/constants.h"
#include "stats/detect/reading.h"
#include "stats/noise/noise.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

namespace regress::stats {

/// The evidence that a step began some number of results ago.
struct StepEvidence {
    double bayes = 0; ///< the Bayes factor against no step in the window; 0 where the level is too young to have one
    double before = 0;
    double size = 0;
};
using Steps = std::array<StepEvidence, step_window>; ///< by age: 0 is the latest result

/// Follows one series result by result: its level, its noise, and the evidence for a recent step.
///
/// Model: values are a level plus `Noise`. For each onset in the window, the Bayes factor integrates the old level
/// over the baseline's posterior and the new level over `size_density`, both on grids.
class Tracker {
public:
    /// Eight bytes, since a fleet has ten million.
    struct Point {
        float value = 0;
        std::uint16_t turn_bits = 0; ///< the low ones
        std::uint16_t inflation_256ths = 256;

        [[nodiscard]] double inflation() const { return inflation_256ths / 256.0; }
        void set_inflation(double inflation);
    };

    Tracker() = default;
    explicit Tracker(double min_effect) : min_effect_(min_effect) {}

    void observe(Turn turn, double value, double inflation, double floor, const NoisePrior& prior);

    /// Null on the many runs when no recent stretch strays by `ordinary_z` standard errors.
    [[nodiscard]] std::unique_ptr<Steps> weigh(double ordinary_z, const NoisePrior& prior) const;

    /// Starts a new level at `turn`.
    void cut(Turn turn, const NoisePrior& prior);

    /// Joins neighbouring levels that no longer differ, as after `amend`.
    void join_levels(const NoisePrior& prior);

    /// Forgets the noise before `turn`.
    void forget_noise(Turn turn, const NoisePrior& prior);

    /// Takes the newest points to be no noisier than this.
    void trust_last(std::size_t count, double inflation);

    /// Corrects past points in the light of what is known now.
    void amend(const std::function<void(Turn turn, Point&)>& correct, const NoisePrior& prior);

    struct Level {
        std::uint32_t start = 0; ///< among the points
        float value = 0;
    };
    [[nodiscard]] const std::vector<Level>& levels() const { return levels_; }
    [[nodiscard]] double level_at(Turn turn) const;

    [[nodiscard]] const std::vector<Point>& points() const { return points_; }
    [[nodiscard]] std::size_t results() const { return results_; } ///< with those that are forgotten
    [[nodiscard]] Turn turn_of(std::size_t index) const {
        return last_turn_ - static_cast<std::uint16_t>(last_turn_.value() - points_[index].turn_bits);
    }
    [[nodiscard]] std::size_t index_of(Turn turn) const; ///< of the first point on or after it
    [[nodiscard]] std::size_t level_start() const { return levels_.back().start; }
    [[nodiscard]] std::size_t noise_start() const { return noise_start_; }
    [[nodiscard]] double level() const { return levels_.back().value; }
    [[nodiscard]] const Noise& noise() const { return noise_; }
    [[nodiscard]] double floor() const { return floor_; }
    [[nodiscard]] double min_effect() const { return min_effect_; }

    /// The distances of points `first` up to `end` from their levels; `residuals` divides them by their inflation.
    [[nodiscard]] std::vector<double> deviations(std::size_t first, std::size_t end) const;
    [[nodiscard]] std::vector<double> residuals(std::size_t first, std::size_t end) const;

    template <typename Archive>
    void serialize(Archive& archive) {
        archive(points_, levels_, noise_, min_effect_, floor_, last_turn_, results_, noise_start_, settled_,
                next_refit_);
    }

private:
    struct Mean {
        double value = 0;
        double runs = 0; ///< how many ordinary runs its points are worth
    };
    /// The likelihood of no step up to each point of the window, and the level that goes with it.
    struct Baseline {
        std::array<double, step_window + 1> mass{};
        std::array<double, step_window + 1> level{};
    };

    [[nodiscard]] Mean mean_of(std::size_t first, std::size_t end, double scale) const;
    [[nodiscard]] double unseen_mode(std::size_t split, double size) const;
    [[nodiscard]] double rank_evidence(std::size_t split, double size) const;
    [[nodiscard]] Baseline weigh_baseline(std::size_t first, double scale, const NoiseDensity& density) const;
    [[nodiscard]] bool looks_ordinary(std::size_t first, double ordinary_z) const;
    [[nodiscard]] double noise_ceiling() const;
    void forget_oldest();
    void refit(const NoisePrior& prior);

    std::vector<Point> points_;
    std::vector<Level> levels_{{}};
    Noise noise_;
    double min_effect_ = 0;
    double floor_ = 0;
    Turn last_turn_;
    std::uint32_t results_ = 0;
    std::size_t noise_start_ = 0;
    std::size_t settled_ = 0; ///< noise is learnt from the points before this one
    std::size_t next_refit_ = 0;
};

} // namespace regress::stats
