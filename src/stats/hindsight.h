#pragma once

#include "stats/change_points.h"
#include "stats/machine.h"
#include "stats/suite.h"

namespace regress::stats {

/// What a suite's whole history says about its machine and its noise. With it, each benchmark can be judged alone.
///
/// It is learnt from a sample of the benchmarks in two rounds: residuals from running medians give a first
/// estimate of each night's machine effect; segmenting the corrected series gives better residuals, the suite's
/// noise shape, and the nights on which many benchmarks changed. Those nights get a higher prior for the rest.
/// A lasting suite-wide shift is part of every benchmark's level, so it is never taken for the machine.
class Hindsight {
public:
    explicit Hindsight(const Suite& suite);

    struct Fit {
        Segmentation segmentation;
        std::vector<double> machine; ///< what was removed from each reading
        double share = 0;            ///< the benchmark's share of the machine's moves
    };
    [[nodiscard]] Fit fit(const std::vector<Reading>& readings, const BenchmarkTraits& traits) const;

private:
    struct Sampled;
    void learn_machine(const std::vector<Sampled>& sample);
    void learn_changes(std::vector<Sampled>& sample);
    [[nodiscard]] double share_of(const std::vector<Reading>& readings, double floor) const;

    std::vector<MachineNight> nights_;
    std::vector<double> hazards_;
    NoiseDensity noise_ = NoiseDensity::generic();
};

} // namespace regress::stats
