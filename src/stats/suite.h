#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

namespace regress::stats {

/// One night's result for one benchmark, on the scale of analysis: usually a logarithm, and up is worse.
struct Reading {
    std::uint32_t night = 0;
    double value = 0;
    double error = 0;        ///< the standard error that the iterations alone imply; 0 if unknown
    double resolution = 0;   ///< the step to which values have so far been rounded; 0 if they are not
    double trial_spread = 0; ///< the standard deviation between the night's trials
    unsigned trials = 1;
};

struct BenchmarkTraits {
    double min_effect = 0.01;
    bool shares_machine = true; ///< false for counts and sizes, which a slow night leaves alone
    bool countable = false;     ///< may well have no noise at all
};

/// The benchmarks of one machine. Readings are made on demand, so that a fleet is never held twice.
struct Suite {
    std::size_t nights = 0;
    std::vector<BenchmarkTraits> benchmarks;
    /// A benchmark's readings, in order of night. Called from several threads.
    std::function<std::vector<Reading>(std::size_t benchmark)> readings;
};

/// The least noise to assume of a benchmark: that of its rounding, and never so little that a move far below
/// the smallest effect of interest looks enormous.
[[nodiscard]] inline double scale_floor(const BenchmarkTraits& traits, double resolution) {
    constexpr double rounding = 0.29; // the standard deviation of an even error of one step
    constexpr double least = 1e-5;
    return std::max({traits.countable ? 0 : rounding * resolution, traits.min_effect / 20, least});
}

} // namespace regress::stats
