#pragma once

#include "bisect/ab.h"
#include "bisect/range.h"
#include "simulation.h"

/// `bisect` and `ab` in memory: the real search on a made-up machine, with no git and no processes.
namespace regress::simulation {

/// A machine's part in the logarithm of each run's time, one value for each tick of its clock.
using Noise = std::function<double()>;

/// Independent runs, some of them disturbed, on a machine that slows by `drift` a run.
[[nodiscard]] Noise steady_noise(Random& random, double deviation, double spike_share = 0, double drift = 0);

/// A shared machine. Neighbours come and go in spells of about 25 runs, each of which slows runs by up to ten times
/// `deviation` and makes them noisier; the level also wanders. Neighbouring runs correlate at about 0.75.
[[nodiscard]] Noise spells(Random& random, double deviation);

struct Project {
    std::size_t commits = 128;
    std::vector<std::size_t> culprits;
    double step = 0.08;      ///< each culprit's, as a logarithm
    double threshold = 0.04; ///< as in the config; 0 for none
    bool keep_builds = true;
    double build_luck = 0; ///< the deviation of what all runs after one build share
    std::size_t nodes = 1; ///< with more than one, it is a cluster
    double node_gap = 0;
    std::size_t jobs = 1;
    std::size_t max_runs = 400;
    std::set<std::size_t> broken;
    std::size_t build_cost = 5;       ///< in runs
    std::optional<double> past_noise; ///< as a history has it
    bool has_details = false;         ///< whether the config says how far the test moved
    double share = 1;                 ///< of the runs that a culprit strikes
    bool fails = false;               ///< those runs fail, and that is what is measured
    std::size_t suspect = 0;          ///< the commit that a profile points at, if any
};

struct Bisected {
    Outcome outcome = Outcome::inconclusive;
    std::vector<bisect::Gap> gaps;
    std::vector<Move> moves; ///< for each gap, as they are reported
    std::size_t runs = 0;
    std::size_t runs_at_ends = 0;
    std::size_t builds = 0;
    double cost = 0;              ///< in runs
    std::size_t build_rounds = 0; ///< after the ends'

    [[nodiscard]] bool is_right(const Project& project) const;
    [[nodiscard]] bool blames_innocent(const Project& project) const;
};

[[nodiscard]] Bisected run_bisection(Random& random, const Noise& noise, const Project& project);

/// `ab` of the project's ends, with any difference worth a verdict.
[[nodiscard]] Comparison run_ab(Random& random, const Noise& noise, const Project& project);

struct Gated {
    Answer answer = Answer::passed;
    Comparison row;
    std::size_t builds = 0;
};

/// The same as a gate with a smallest effect of 3%, after some nights on that machine. With a precision it is no gate.
[[nodiscard]] Gated run_gate(Random& random, const Noise& noise, const Project& project, std::size_t nights,
                             std::optional<double> precision = {});

} // namespace regress::simulation
