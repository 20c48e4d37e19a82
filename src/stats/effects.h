#pragma once

#include <span>
#include <vector>

namespace regress::stats {

/// An estimated difference whose error follows Student's t.
struct Estimate {
    double value = 0;
    double error = 0;
    double degrees = 1;

    [[nodiscard]] double p_value() const;

    /// Half the width of the 95% interval.
    [[nodiscard]] double margin() const;
};

/// For each estimate, the posterior probability that the true difference is real and has the estimate's sign.
///
/// Model: true differences are 0 or come from bins of doubling size on either side. The bins' weights are learnt
/// from the suite by EM, leaning toward 0 (Stephens 2017). So where nothing changed, chance extremes stay
/// improbable however many benchmarks there are, and where many moved alike, each is easier to believe.
[[nodiscard]] std::vector<double> change_probabilities(std::span<const Estimate> estimates);

/// The least probability at which to call a change. It is `certainty`, or lower as long as the changes that are
/// then called are expected to hold no more than a sixth of 1 - `certainty` false ones: 5% at 0.7 (Newton et al.
/// 2004). It is never below even odds.
[[nodiscard]] double calling_threshold(std::vector<double> probabilities, double certainty);

/// The trials a side needs for a two-sided 5% test to find `effect` four times in five.
[[nodiscard]] double trials_to_detect(double effect, double trial_deviation);

} // namespace regress::stats
