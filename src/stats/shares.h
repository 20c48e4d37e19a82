#pragma once

#include "stats/effects.h"
#include "stats/step_model.h"

/// Runs that are each struck or not, as by a failure: their values are 1 or 0.
namespace regress::stats {

struct Strikes {
    double struck = 0;
    double runs = 0;

    void add(double value) {
        struck += value;
        ++runs;
    }
    [[nodiscard]] double share() const { return runs > 0 ? struck / runs : 0; }
};

/// What `StepModel` gives for levels, where each segment has a share of its own and runs are independent. Every segment
/// must have had a run.
[[nodiscard]] StepFit fit_shares(std::span<const RunValue> runs, const Cuts& cuts);

/// The later share less the earlier. Its error holds at shares of 0 and 1 too (Agresti and Caffo 2000).
[[nodiscard]] Estimate difference_of(const Strikes& before, const Strikes& after);

/// The scale on which the share of n runs has a variance of about 1 / 4n, whatever it is.
[[nodiscard]] double evened(double share);

} // namespace regress::stats
