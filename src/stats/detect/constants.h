#pragma once

#include <cstddef>

/// What several parts of the detector assume. Sizes are logarithms. A series' times are counted in its own results.
namespace regress::stats {

// A step is looked for in this many recent results. Older ones are the baseline.
constexpr std::size_t step_window = 12;

// Noise is learnt only from results at least this old, so that a fresh step does not pass for noise.
constexpr std::size_t settling_results = 4;

// Old results are forgotten, since real noise changes over months. This bounds the state.
constexpr std::size_t level_memory = 48;
constexpr std::size_t result_memory = 96;

// By its third result a shift is judged. Before that, waiting costs little and the next result says much.
constexpr std::size_t patient_results = 3;

// A shift is followed for this many results, to learn how long shifts last.
constexpr std::size_t shift_horizon = 24;

// A change counts as real if it is no noise and lasts this many results: the three that tell it, and six more.
constexpr std::size_t lasting_results = 9;

// What a machine has shown of its changes and disturbances fades by this factor a run, so over about 200.
constexpr double experience_kept = 0.995;

// While every recent stretch is within this many standard errors of the level, no Bayes factor can matter.
constexpr double least_ordinary_z = 2.4;

// A whole machine seldom repeats itself from run to run more closely than this.
constexpr double machine_floor = 0.002;

// Slow changes and new kinds of machine need no look on every run.
constexpr std::size_t runs_between_looks = 4;

} // namespace regress::stats
