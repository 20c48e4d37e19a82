#include "model/condense.h"

#include "support/quantile.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace regress {

std::vector<double> trial_centres(const Measurement& measurement) {
    std::vector<double> centres;
    for (const auto& trial : measurement.trials) {
        centres.push_back(trial.centre);
    }
    return centres.empty() ? std::vector{measurement.value} : centres;
}

Point condense(const Measurement& measurement, RunIndex run) {
    Point point{.value = measurement.value, .run = run, .status = measurement.status};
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
