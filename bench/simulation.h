#pragma once

#include "config/settings.h"
#include "model/history.h"
#include "model/view.h"

#include <random>
#include <span>

/// Made-up benchmarks with known answers, for the accuracy figures, the speed benchmarks and the tests.
namespace regress::simulation {

using Random = std::mt19937_64;

[[nodiscard]] double normal(Random& random);
[[nodiscard]] double uniform(Random& random, double low, double high);
[[nodiscard]] inline bool chance(Random& random, double probability) {
    return uniform(random, 0, 1) < probability;
}
[[nodiscard]] Key key(std::size_t number, const std::string& unit = "s");

/// Timings with noise of 0.5% to 4%, some of them heavy-tailed or autocorrelated, on a machine with bad nights.
[[nodiscard]] History fleet(Random& random, std::size_t benchmarks, std::size_t nights);

/// The standard deviation that `fleet` gives a benchmark.
[[nodiscard]] double noise_of(std::size_t benchmark);

void plant_step(Series& series, std::size_t night, double factor);

/// The history as it stood after `nights` nights.
[[nodiscard]] History first_nights(History history, std::size_t nights);

/// Every signal, as it was on the run at which it was new.
[[nodiscard]] std::vector<SignalView> told_signals(const History& history, const config::Settings& settings = {});

/// One side of a comparison. Benchmark b's level is `factors[b]`.
[[nodiscard]] Run side(Random& random, std::span<const double> factors, std::size_t trials);

} // namespace regress::simulation
