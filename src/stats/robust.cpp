#include "stats/robust.h"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace regress::stats {
namespace {

// Clipping here touches one normal value in eighty, and leaves 0.978 of the variance.
constexpr double clip_sigmas = 2.5;
constexpr double clipped_variance = 0.9776;

// Huber's constant for 95% efficiency under normal noise.
constexpr double huber_sigmas = 1.345;

Eigen::Map<const Eigen::ArrayXd> view(std::span<const double> values) {
    return {values.data(), static_cast<Eigen::Index>(values.size())};
}

/// Sums in four fixed lanes: vectorised, yet the same whatever the alignment of the data.
template <typename Term>
double sum_of(std::span<const double> values, Term term) {
    Eigen::Array4d lanes = Eigen::Array4d::Zero();
    std::size_t i = 0;
    for (; i + 4 <= values.size(); i += 4) {
        lanes += term(Eigen::Array4d(view(values.subspan(i, 4))));
    }
    double total = lanes.sum();
    for (; i < values.size(); ++i) {
        total += term(Eigen::Array4d::Constant(values[i]).eval())[0];
    }
    return total;
}

} // namespace

double mean(std::span<const double> values) {
    return values.empty() ? 0 : sum_of(values, [](const Eigen::Array4d& x) { return x; }) / real(values.size());
}

double variance(std::span<const double> values) {
    if (values.size() < 2) {
        return 0;
    }
    const double centre = mean(values);
    return sum_of(values, [&](const Eigen::Array4d& x) { return (x - centre).square().eval(); }) /
           real(values.size() - 1);
}

double mad(std::span<const double> values, double centre) {
    std::vector<double> distances(values.size());
    std::ranges::transform(values, distances.begin(), [&](double value) { return std::abs(value - centre); });
    return mad_to_sigma * median(std::move(distances));
}

double huber_mean(std::span<const double> values, double scale) {
    double centre = median({values.begin(), values.end()});
    const double limit = huber_sigmas * scale;
    for (int round = 0; round < 3 && values.size() > 2; ++round) {
        centre += sum_of(values, [&](const Eigen::Array4d& x) { return (x - centre).min(limit).max(-limit).eval(); }) /
                  real(values.size());
    }
    return centre;
}

double clipped_rms(std::span<const double> residuals) {
    if (residuals.empty()) {
        return 0;
    }
    const double count = real(residuals.size());
    // The mean absolute value, scaled for a normal sample, is a start that needs no sorting.
    double scale = 1.2533 * sum_of(residuals, [](const Eigen::Array4d& x) { return x.abs().eval(); }) / count;
    for (int round = 0; round < 30; ++round) {
        const double limit = square(clip_sigmas * scale);
        const double squares = sum_of(residuals, [&](const Eigen::Array4d& x) { return x.square().min(limit).eval(); });
        const double previous = std::exchange(scale, std::sqrt(squares / (count * clipped_variance)));
        if (std::abs(scale - previous) <= 0.01 * scale) {
            break;
        }
    }
    return scale;
}

double lag_one_correlation(std::span<const double> residuals, double scale) {
    double products = 0;
    double squares = 0;
    double previous = 0;
    for (const double residual : residuals) {
        const double clipped = std::min(std::max(residual, -clip_sigmas * scale), clip_sigmas * scale);
        products += clipped * std::exchange(previous, clipped);
        squares += square(clipped);
    }
    return squares > 0 ? products / squares : 0;
}

double log_sum_exp(std::span<const double> logs) {
    const double top = logs.empty() ? -std::numeric_limits<double>::infinity() : std::ranges::max(logs);
    if (!std::isfinite(top)) {
        return top;
    }
    double total = 0;
    for (const double value : logs) {
        total += std::exp(value - top);
    }
    return top + std::log(total);
}

Stretch shortest_stretch(std::span<const double> weights, double share) {
    const double wanted = share * std::accumulate(weights.begin(), weights.end(), 0.0);
    Stretch best{0, weights.size() - 1};
    double best_held = 0;
    double held = 0;
    for (std::size_t first = 0, last = 0; last < weights.size(); ++last) {
        held += weights[last];
        while (first < last && held - weights[first] >= wanted) {
            held -= weights[first++];
        }
        if (held >= wanted && std::pair(last - first, -held) < std::pair(best.last - best.first, -best_held)) {
            best = {first, last};
            best_held = held;
        }
    }
    return best;
}

Line fit_line(std::span<const double> values) {
    const double count = real(values.size());
    const double middle = (count - 1) / 2;
    double moment = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        moment += (real(i) - middle) * values[i];
    }
    const double slope = values.size() < 2 ? 0 : 12 * moment / (count * (count * count - 1));
    return {mean(values) - slope * middle, slope};
}

} // namespace regress::stats
