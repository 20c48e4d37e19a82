#pragma once

#include "stats/machine.h"
#include "stats/watch/first_night.h"
#include "stats/watch/pooling.h"

namespace regress::stats {

/// Everything known about a suite's levels and noise after some night: a tracker for each benchmark, with the
/// machine's effect removed, and one for the machine's effect itself.
class SuiteState {
public:
    explicit SuiteState(const Suite& suite);

    /// Takes in the next night, and weighs the evidence for steps.
    void advance(std::size_t night);

    struct Benchmark {
        Tracker tracker;
        BenchmarkTraits traits;
        MachineShare share;
        Excursion excursion;     ///< of its newest value
        double origin = 0;       ///< values are kept relative to the first, so that single precision is enough
        double usual_error = 0;  ///< a running mean of the iterations' standard error
        std::size_t repeats = 0; ///< nights that gave exactly the previous value
        double last_value = 0;
        bool feels_machine = false;
        std::size_t anchor = 0; ///< the first point since its last announced change
    };

    [[nodiscard]] std::vector<Benchmark>& benchmarks() { return benchmarks_; }
    [[nodiscard]] const std::vector<Benchmark>& benchmarks() const { return benchmarks_; }
    [[nodiscard]] Tracker& machine() { return machine_; }
    [[nodiscard]] const NoisePrior& prior() const { return prior_; }
    [[nodiscard]] const NoisePrior& machine_prior() const { return machine_prior_; }
    [[nodiscard]] const FirstNightRule& first_night() const { return first_night_; }
    [[nodiscard]] const std::vector<Notable>& notable() const { return notable_; }
    [[nodiscard]] double wildness() const { return wildness_; }

    /// The number of benchmarks that have had a result so far.
    [[nodiscard]] std::size_t size() const { return active_; }

    /// A tracked value on the scale of the readings, with the suite's lasting shifts put back.
    [[nodiscard]] double absolute(std::size_t benchmark, double value) const;

private:
    /// A reading in a third of the space; a fleet has tens of millions.
    struct Packed {
        std::uint32_t benchmark;
        float value;
        float error;
        float resolution;
        float trial_spread; ///< negative for a single trial
    };

    void load(std::size_t first_night);
    [[nodiscard]] MachineNight fit_machine(std::span<const Packed> readings);
    [[nodiscard]] std::optional<Excursion> take(const Packed& packed, std::size_t night, const MachineNight& effect,
                                                double offset);
    void update_prior();

    const Suite& suite_;
    std::size_t loaded_ = 0; ///< the nights so far turned from series into `nights_`
    std::vector<Benchmark> benchmarks_;
    std::vector<std::vector<Packed>> nights_;
    Tracker machine_;
    NoisePrior prior_;
    NoisePrior machine_prior_;
    FirstNightRule first_night_;
    std::vector<Notable> notable_;
    std::size_t active_ = 0;
    std::size_t next_prior_ = 2;
    double wildness_ = 1;
};

} // namespace regress::stats
