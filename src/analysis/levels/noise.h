#pragma once

#include "analysis/history/history.h"
#include "model/noise_budget.h"

namespace regress::analysis {

struct NoiseQuestion {
    double effect = 0.02;     ///< the change to plan for
    double iterations = 2000; ///< "would this many help?"
    double run_cost = 100;    ///< starting a process costs as much as this many iterations
};

/// Splits each series' variance into its levels by the method of moments; the noisiest comes first.
[[nodiscard]] std::vector<NoiseBudget> noise_budgets(std::vector<Run> runs, const config::Settings& settings,
                                                     const NoiseQuestion& question);

} // namespace regress::analysis
