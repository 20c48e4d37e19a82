#pragma once

#include <cstddef>
#include <span>
#include <vector>

/// The evidence that a bisection's runs give for one division of its commits into levels.
///
/// Model: a run is its segment's level, plus its node's offset, plus the machine's drift, plus normal noise of
/// unknown variance; or it is a spike, from a broad density. Levels have flat priors, which the caller replaces by
/// multiplying with a prior density at their estimates. Given the set of spikes the evidence has a closed form;
/// the sum over sets is taken at the best set and its neighbours. Drift is absent or piecewise linear in time.
namespace regress::stats {

struct RunValue {
    double value = 0;
    std::size_t position = 0; ///< of its commit
    std::size_t time = 0;     ///< the number of runs before it
    std::size_t node = 0;
};

struct StepFit {
    double log_evidence = 0;
    std::vector<double> levels; ///< as of the latest run, on the first node
    std::vector<double> step_errors;
    double total_error = 0; ///< of the last level less the first
    double deviation = 0;   ///< of one run
    double degrees = 1;
};

/// `cuts` are the first positions of the segments after the first. `size` is the scale of the change being chased,
/// which sets the vague priors. Every segment must have a run.
[[nodiscard]] StepFit fit_steps(std::span<const RunValue> runs, std::span<const std::size_t> cuts, double size);

} // namespace regress::stats
