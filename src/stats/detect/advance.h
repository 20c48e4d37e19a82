#pragma once

#include "stats/detect/state.h"

/// The detector: one step for each run of a machine. It says where a series changed and how sure it is. It never looks
/// ahead, knows nothing of signals, and supplies no figure that a user sees.
namespace regress::stats {

/// A change of one benchmark. A step or drift is reported again with each result while it is young.
struct Onset {
    std::size_t benchmark = 0;
    ChangeKind kind = ChangeKind::step;
    Place place;
    double size = 0; ///< what the model expects the results to show, the suite's move included; up is worse
    double probability = 0;
    bool certain = false;    ///< worth telling; else only suspected
    bool only_joins = false; ///< worth telling only as part of a change that is told anyway
    bool suite_wide = false; ///< seen in the suite as a whole, and perhaps not in this benchmark
};

/// Makes room for a benchmark, whose number is then the last.
void add_benchmark(State& state, const Traits& traits);

/// `readings` are in order of benchmark.
[[nodiscard]] std::vector<Onset> advance(State& state, std::span<const Reading> readings, Recorded recorded);

/// Where the detector has begun a level for a benchmark or for its suite, told or not, within the results that it
/// remembers.
[[nodiscard]] std::vector<Onset> levels_of(const State& state, std::size_t benchmark);

/// Reports every benchmark as missing, once, for a machine that has stopped.
[[nodiscard]] std::vector<Onset> fall_silent(State& state);

} // namespace regress::stats
