#pragma once

#include "stats/detect/advance.h"
#include "stats/robust.h"

/// The stages of `advance`, in order. While they run, `state.turn` is that of the run.
namespace regress::stats {

/// Before any data, a machine is taken to vary by 2% from run to run.
inline const NoisePrior& prior_of(const State& state, const SeriesState& series) {
    static const NoisePrior machine{.scale = 0.02};
    return &series == &state.machine ? machine : state.prior;
}

/// Finds the run's kind of machine and that machine's effect, and adds them to `state.recent_runs`.
void place_run(State& state, std::span<const Reading> readings, Recorded recorded);

/// Splits a kind of machine whose runs fall into two groups, and drops one that has stopped taking turns.
void review_kinds(State& state);

/// The offsets of a named host, which are 0 while it is new.
[[nodiscard]] const NamedHost& host_named(State& state, std::uint32_t name);

/// When a host has come back, learns from the results so far what each host adds, and takes that out of them.
void review_hosts(State& state);

/// Holds each followed shift against the newest result of its series, and learns from those that end.
void follow_shifts(State& state, std::span<SeriesState* const> series);

/// Finds the shifts that began within the window.
void find_steps(State& state, std::span<SeriesState* const> series);

/// Finds a move that was too gradual for the window.
[[nodiscard]] std::optional<Shift> find_drift(const SeriesState& series);

/// Finds a level that the results alone show, and that the model of their noise has passed over: as when a series
/// settles in one of its two modes.
[[nodiscard]] std::optional<Shift> find_stay(const SeriesState& series);

/// Whether a ramp fits the recent results much better than a step at `place` does. If so, widens it to the ramp.
bool widen_to_ramp(const Tracker& tracker, Place& place);

/// Where the noise grew severalfold, if it did lately.
[[nodiscard]] std::optional<Place> find_noise_jump(const Tracker& tracker);

/// Whether a shift is likely enough to last, for its size, to be worth a reader's time.
[[nodiscard]] bool is_worth_telling(const State& state, const SeriesState& series, const Shift& shift);

/// Decides which shifts to tell, and reports those and the suspected ones.
[[nodiscard]] std::vector<Onset> tell_shifts(State& state, std::span<SeriesState* const> series);

/// Benchmarks that fail, are missing, or are past their budget.
[[nodiscard]] std::vector<Onset> find_lapses(State& state, std::span<const Reading> readings);

} // namespace regress::stats
