#include "stats/noise/noise.h"

#include "stats/robust.h"

namespace regress::stats {
namespace {

// The generic shape counts as this many of a suite's residuals, and the suite's as this many of a benchmark's.
constexpr double generic_weight = 500;
constexpr double shape_weight = 50;

// Scales differ tenfold within a suite, so the suite's scale is worth only one residual.
constexpr double scale_weight = 1;

// With fewer benchmarks, or fewer residuals of one, there is nothing to learn for the rest.
constexpr std::size_t least_benchmarks = 8;
constexpr std::size_t least_residuals = 12;

} // namespace

NoisePrior NoisePrior::learn(std::span<const Sample> benchmarks) {
    std::vector<double> scales;
    std::vector<double> residuals;
    std::vector<CorrelationPrior::Estimate> rhos;
    for (const auto& one : benchmarks) {
        scales.push_back(one.scale);
        if (one.residuals.size() >= least_residuals) {
            std::ranges::transform(one.residuals, std::back_inserter(residuals),
                                   [&](double residual) { return residual / one.scale; });
            rhos.push_back({lag_one_correlation(one.residuals, one.scale), one.residuals.size()});
        }
    }
    return {scales.size() >= least_benchmarks ? quantile(scales, 0.75) : NoisePrior{}.scale,
            CorrelationPrior::learn(rhos), NoiseDensity::generic().updated(residuals, generic_weight)};
}

double Noise::cautious_scale() const {
    return scale * std::sqrt(1 + 6 / (real(degrees) + 2));
}

Noise fit_noise(std::span<const double> residuals, std::size_t levels, double floor, const NoisePrior& prior,
                double ceiling) {
    Noise noise{.degrees = residuals.size() - std::min(residuals.size(), levels)};
    const double degrees = real(noise.degrees);
    const double own = std::max(
        floor,
        degrees == 0 ? 1 : std::min(ceiling, clipped_rms(residuals) * std::sqrt(real(residuals.size()) / degrees)));
    // The mean of logarithms keeps a quiet benchmark quiet in a noisy suite.
    noise.scale = std::max(floor, own * std::pow(prior.scale / own, scale_weight / (scale_weight + degrees)));
    noise.rho = prior.correlation.expected(lag_one_correlation(residuals, noise.scale), residuals.size());
    return noise;
}

NoiseDensity shape_of(std::vector<double> residuals, double scale, const NoisePrior& prior) {
    std::ranges::for_each(residuals, [&](double& residual) { residual /= scale; });
    return prior.shape.updated(residuals, shape_weight);
}

} // namespace regress::stats
