#pragma once

#include "stats/noise/correlation.h"
#include "stats/noise/density.h"

#include <vector>

/// The noise of a benchmark from run to run, for every command that needs it.
///
/// Model: value = level + the machine's effect (`machine.h`, `kinds.h`) + inflation * scale * e, where e has a
/// learnt shape (`density.h`) and autocorrelation (`correlation.h`). Inflation is how many times noisier than usual
/// one run is. What the suite has shown stands in for a benchmark's own history while that is short.
namespace regress::stats {

struct NoisePrior {
    double scale = 0.03; ///< before any data: a middling benchmark on shared hardware
    CorrelationPrior correlation;
    NoiseDensity shape = NoiseDensity::generic();

    struct Sample {
        double scale = 0;
        std::vector<double> residuals; ///< divided by their inflation
    };
    [[nodiscard]] static NoisePrior learn(std::span<const Sample> benchmarks);
};

struct Noise {
    double scale = 0;
    double rho = 0;
    std::size_t degrees = 0;

    /// A scale from few residuals may be too small by chance.
    [[nodiscard]] double cautious_scale() const;

    /// How many values of a long stretch are worth one independent value.
    [[nodiscard]] double dependence() const { return (1 + rho) / (1 - rho); }
};

/// `residuals` are about `levels` fitted levels, and divided by their inflation.
[[nodiscard]] Noise fit_noise(std::span<const double> residuals, std::size_t levels, double floor,
                              const NoisePrior& prior, double ceiling = INFINITY);

/// The shape of the same residuals, in units of `scale`.
[[nodiscard]] NoiseDensity shape_of(std::vector<double> residuals, double scale, const NoisePrior& prior);

} // namespace regress::stats
