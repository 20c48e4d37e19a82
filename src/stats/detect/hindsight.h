#pragma once

#include "stats/detect/change_points.h"
#include "stats/levels/offsets.h"

namespace regress::stats {

/// The benchmarks of one machine. Readings are made on demand, so that a fleet is never held twice.
struct Suite {
    std::vector<Recorded> runs;
    std::vector<Traits> benchmarks;
    /// A benchmark's readings that have a value, in order of run. Called from several threads.
    std::function<std::vector<Reading>(std::size_t benchmark)> readings;
};

/// What a suite's whole history says about its machine and its noise. With it, cuts can be proposed for each benchmark
/// alone.
///
/// If the runs look like a pool's, the detector goes forward over a sample of the benchmarks, and gives each run's
/// kind of machine. Residuals from running medians then give each run's machine effect; segmenting the
/// corrected series gives better residuals, the suite's noise, and the runs on which many benchmarks changed. Those
/// get a higher prior for the rest. A lasting suite-wide shift is part of every benchmark's level.
class Hindsight {
public:
    explicit Hindsight(const Suite& suite);

    struct Fit {
        LevelFit changes;
        std::vector<double> machine; ///< what its run added to each reading, beyond the host
        double share = 0;            ///< the benchmark's share of the machine's moves
    };
    [[nodiscard]] Fit fit(std::vector<Reading> readings, const Traits& traits) const;

    /// By turn.
    [[nodiscard]] const std::vector<Host>& hosts() const { return hosts_; }

private:
    struct Sampled;
    [[nodiscard]] bool looks_like_pool(std::span<const Sampled> sample, std::span<const Recorded> recorded) const;
    void find_kinds(std::span<const Sampled> sample, std::span<const Recorded> recorded);
    void guess_levels(std::vector<Sampled>& sample) const;
    void learn_machine(const std::vector<Sampled>& sample);
    void learn_changes(std::vector<Sampled>& sample);
    [[nodiscard]] std::vector<double> offsets_of(const std::vector<Reading>& readings, double floor) const;
    [[nodiscard]] double share_of(const std::vector<Reading>& readings, double floor) const;

    std::vector<MachineEffect> runs_;
    std::vector<Host> hosts_;
    std::vector<double> hazards_;
    NoisePrior prior_;
};

} // namespace regress::stats
