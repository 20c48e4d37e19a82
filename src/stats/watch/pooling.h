#pragma once

#include "stats/watch/tracker.h"

#include <span>

namespace regress::stats {

/// A benchmark whose recent nights are not plainly ordinary.
struct Notable {
    std::size_t benchmark = 0;
    const Onsets* onsets = nullptr;

    // Pooling passes over a fleet's factors many times, so they are copied here, close together.
    std::array<float, onset_window> factors{}; ///< signed by the step's direction; 0 with no result since then
    double total = 0;                          ///< of the factors, without their signs
};

[[nodiscard]] Notable make_notable(std::size_t benchmark, const Onsets& onsets);

/// The likeliest single cause of what the notable benchmarks show.
struct Cause {
    std::size_t age = 0;                      ///< the likeliest onset, in nights before tonight
    double log_odds = 0;                      ///< the posterior odds of this cause against none
    std::array<double, onset_window> onset{}; ///< the posterior of its age
    std::vector<Notable> members;             ///< more likely moved than not, strongest first
};

/// Pools evidence over benchmarks that move together.
///
/// Model: a cause arrives with a fixed probability a night, however large the suite, so false signals are budgeted
/// for the suite as a whole. It moves each benchmark, all in one direction, with an unknown probability whose prior
/// favours a few (the mixture procedure of Xie and Siegmund 2013, in Bayesian form).
[[nodiscard]] std::optional<Cause> likeliest_cause(std::span<const Notable> notable, std::size_t suite_size);

/// The cause made of one series alone, which changes with probability `hazard` a night.
[[nodiscard]] Cause lone_cause(const Notable& series, double hazard);

// The prior probability of a new cause on a given night: one every ten nights.
constexpr double cause_hazard = 0.1;

} // namespace regress::stats
