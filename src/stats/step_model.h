#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

/// The evidence that a bisection's runs give for one division of its commits into levels.
///
/// Model: a run is its segment's level, plus the machine's level at that moment, plus noise. The machine's level
/// wanders and now and then jumps, so only runs that are close in time say much about their commits. A shared
/// machine keeps coming back to one quiet level, so there a fast run says more than a slow one. The size of the noise
/// is itself a Markov chain, since a machine has calm and rough spells, and single runs may be spikes. How restless the
/// machine is, is learnt from the runs.
///
/// Method: a Kalman filter for each discrete state, whose branches are merged by their moments after a short delay
/// (generalised pseudo-Bayes; Bar-Shalom, Li and Kirubarajan 2001). Levels have flat priors, which the caller
/// replaces by multiplying with a prior density at their estimates.
namespace regress::stats {

struct RunValue {
    double value = 0;
    std::size_t position = 0; ///< of its commit
    double pause = 1;         ///< since the run before began, in runs; infinite if that was on another machine
    std::size_t serial = 0;   ///< the same for all tests that one process measured
    std::size_t build = 0;    ///< the same for all runs of one build
    bool operator==(const RunValue&) const = default;
};

/// The first positions of the segments after the first.
using Cuts = std::vector<std::size_t>;

[[nodiscard]] inline std::size_t segment_of(std::size_t position, const Cuts& cuts) {
    return static_cast<std::size_t>(std::ranges::upper_bound(cuts, position) - cuts.begin());
}

struct StepFit {
    double log_evidence = 0;
    std::vector<double> levels; ///< as of the latest run
    std::vector<double> level_errors;
    std::vector<double> step_errors;
    double total_error = 0; ///< of the last level less the first
    double deviation = 0;   ///< of one run, in the present spell
    double wander = 0;      ///< the variance that the machine's level gains from one run to the next
};

/// How many times more the machine's level varies over a pause than from one run to the next.
[[nodiscard]] double wander_over(double pause);

class StepModel {
public:
    /// `size` is the scale of the change being chased, which sets the vague priors. `worse` is 1 or -1: the side to
    /// which a disturbance moves a value. An exact measure has the least noise, and no machine in it.
    StepModel(Cuts cuts, double size, double worse, bool is_exact = false);

    void add(const RunValue& run);
    [[nodiscard]] std::size_t runs() const { return runs_; }

    /// Every segment must have had a run.
    [[nodiscard]] StepFit fit() const;

private:
    Cuts cuts_;
    double size_;
    double worse_;
    bool is_exact_;
    double origin_ = 0;
    double log_evidence_ = 0;
    std::size_t runs_ = 0;
    std::vector<double> moments_; ///< for each discrete state: its weight, and the weighted first and second moments
};

} // namespace regress::stats
