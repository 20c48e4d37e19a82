#include "model/condense.h"

#include "model/means.h"
#include "support/quantile.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace regress {
namespace {

std::int16_t skew_steps_of(const Measurement& measurement, double value) {
    const auto mean = iteration_mean(measurement);
    if (!mean || *mean <= 0 || value <= 0) {
        return Point::unknown_skew;
    }
    constexpr double most_steps = INT16_MAX; // a mean of 54 times the median
    return static_cast<std::int16_t>(
        std::clamp(std::round(std::log(*mean / value) / Point::skew_step), -most_steps, most_steps));
}

} // namespace

std::vector<double> trial_centres(const Measurement& measurement) {
    std::vector<double> centres;
    for (const auto& trial : measurement.trials) {
        centres.push_back(trial.centre);
    }
    return centres.empty() ? std::vector{measurement.value} : centres;
}

Point condense(const Measurement& measurement, RunIndex run) {
    Point point{
        .value = measurement.value, .run = run, .status = measurement.status, .skew_steps = Point::unknown_skew};
    if (measurement.trials.empty()) {
        return point;
    }
    // A median's standard error is this many times a mean's.
    constexpr double median_error = 1.2533;
    double squares = 0;
    for (const auto& trial : measurement.trials) {
        squares += std::pow(median_error * trial.spread, 2) / trial.count;
    }
    const auto centres = trial_centres(measurement);
    const auto count = static_cast<double>(centres.size());
    const double mean = std::reduce(centres.begin(), centres.end()) / count;
    double deviations = 0;
    for (const double centre : centres) {
        deviations += std::pow(centre - mean, 2);
    }
    point.value = median(centres);
    point.error = static_cast<float>(std::sqrt(squares) / count);
    point.trial_spread = static_cast<float>(std::sqrt(deviations / std::max(1.0, count - 1)));
    point.trials = static_cast<std::uint8_t>(std::min<std::size_t>(centres.size(), UINT8_MAX));
    point.skew_steps = skew_steps_of(measurement, point.value);
    return point;
}

std::optional<double> discord(const Measurement& measurement) {
    // A busy machine can double a trial's time. It seldom trebles it.
    constexpr double severalfold = 3;
    if (measurement.trials.size() < 2) {
        return std::nullopt;
    }
    const auto [low, high] = std::ranges::minmax_element(measurement.trials, {}, &Trial::centre);
    return low->centre > 0 && high->centre >= severalfold * low->centre ? std::optional(high->centre / low->centre)
                                                                        : std::nullopt;
}

} // namespace regress
