#pragma once

#include "support/quantile.h"

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

/// Estimators that a few spikes leave alone.
namespace regress::stats {

// Scales the median absolute deviation to the standard deviation of a normal sample.
constexpr double mad_to_sigma = 1.4826;

// Half the width of a normal 95% interval, in standard errors.
constexpr double normal_margin = 1.96;

// A median of many normal values has this many times the standard error of their mean.
constexpr double median_error = 1.2533;

[[nodiscard]] constexpr double square(double value) {
    return value * value;
}

/// A size as a real number, for use in formulas.
[[nodiscard]] constexpr double real(std::size_t count) {
    return static_cast<double>(count);
}

/// 0 for no values.
[[nodiscard]] double mean(std::span<const double> values);

/// The unbiased sample variance; 0 for fewer than two values.
[[nodiscard]] double variance(std::span<const double> values);

/// The median absolute deviation from `centre`, scaled to a standard deviation.
[[nodiscard]] double mad(std::span<const double> values, double centre);

/// Huber's M-estimate of location for values whose standard deviation is about `scale`.
[[nodiscard]] double huber_mean(std::span<const double> values, double scale);

/// The root mean square of residuals, each clipped at 2.5 times the result (Huber's proposal 2), and consistent
/// for a normal sample. Unlike the MAD it counts a second mode as noise, and it is efficient on short samples.
[[nodiscard]] double clipped_rms(std::span<const double> residuals);

/// The lag-one autocorrelation of residuals clipped at 2.5 times `scale`.
[[nodiscard]] double lag_one_correlation(std::span<const double> residuals, double scale);

/// log(sum(exp(x))) without overflow; minus infinity for no values.
[[nodiscard]] double log_sum_exp(std::span<const double> logs);

/// The shortest stretch of indexes, both ends included, that holds `share` of the weights' sum.
struct Stretch {
    std::size_t first = 0;
    std::size_t last = 0;
};
[[nodiscard]] Stretch shortest_stretch(std::span<const double> weights, double share);

/// A least-squares line through values at 0, 1, 2, ...
struct Line {
    double start = 0;
    double slope = 0;
    [[nodiscard]] double at(std::size_t index) const { return start + slope * real(index); }
};
[[nodiscard]] Line fit_line(std::span<const double> values);

} // namespace regress::stats
