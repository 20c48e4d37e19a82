#include "stats/detect/advance.h"

#include "stats/detect/stages.h"
#include "support/parallel.h"

#include <map>

namespace regress::stats {
namespace {

// Threads pay only for at least this many benchmarks each.
constexpr std::size_t grain = 128;

/// Whether a benchmark feels the machine is settled in its first runs, and for good: a change of mind would look
/// like a step.
void meet_benchmarks(State& state, std::span<const Reading> readings) {
    for (const auto& reading : readings) {
        auto& one = state.benchmarks[reading.benchmark];
        if (const auto seen = one.tracker.points().size(); seen == 0) {
            ++state.active;
            one.origin = reading.value;
            one.feels_machine = one.traits.shares_machine;
        } else if (one.varies |= reading.value != one.origin;
                   seen == 2 && !one.varies && std::abs(state.machine.tracker.level()) < one.traits.min_effect) {
            one.feels_machine = false;
        }
    }
}

/// Takes the machine out of a reading, and shows the rest to the benchmark's tracker.
void observe(State& state, const Reading& reading, MachineKind& kind, const NamedHost& host) {
    auto& one = state.benchmarks[reading.benchmark];
    auto& tracker = one.tracker;
    const auto& effect = state.recent_runs.back().effect;
    const auto seen = tracker.points().size();
    double value = reading.value - one.origin;
    double inflation = 1;
    if (one.feels_machine) {
        value -= state.machine.tracker.level() + kind.total(reading.benchmark) + host.total(reading.benchmark) +
                 effect.effect(one.share.value());
        inflation = effect.inflation;
    }
    // A trial whose own iterations are far more scattered than usual is trusted less.
    if (const double excess = square(reading.error) - square(2 * one.usual_error); seen > 0 && excess > 0) {
        inflation = std::sqrt(square(inflation) + excess / square(tracker.noise().scale));
    }
    one.usual_error +=
        static_cast<float>((reading.error - one.usual_error) / real(std::min<std::size_t>(seen + 1, 16)));

    const double miss = value - tracker.level();
    const bool trials_agree = std::abs(miss) > 4 * reading.trial_spread;
    one.reruns = trials_agree ? reading.trials - std::min(reading.trials, one.trials) : 0;
    one.trials = reading.trials;
    const double noise = tracker.noise().cautious_scale() * inflation;
    // A move that is still standing may be a commit's, and says nothing about the machine.
    if (one.feels_machine && seen > 0 && !state.machine.is_unusual && !one.is_unusual) {
        one.share.observe(effect.tilt, miss + one.share.value() * effect.tilt, noise);
    }
    if (one.feels_machine && seen > 0 && !kind.offsets.empty()) {
        kind.offsets[reading.benchmark] +=
            static_cast<float>(std::clamp(miss, -2.5 * noise, 2.5 * noise) / (kind.runs * square(inflation) + 1));
    }
    // Until the runs show their own noise, it is taken to be no less than what the iterations leave open. It may prove
    // less, since iterations can differ in the same way in every run, as a cold first one does.
    constexpr std::size_t results_to_show_noise = 6;
    const double from_iterations = seen < results_to_show_noise ? one.usual_error / 2 : 0;
    tracker.observe(state.turn, value, inflation,
                    std::max(scale_floor(one.traits, reading.resolution), from_iterations), state.prior);
}

/// A suite that has only now grown large enough to show its machine gives it the past of its older benchmarks. Without
/// one, the machine would take any move in its first runs for its usual level, and hide it from them.
void give_machine_a_past(State& state) {
    std::map<Turn, std::vector<double>> deviations;
    for (const auto& series : state.benchmarks) {
        if (!series.feels_machine || series.tracker.points().empty()) {
            continue;
        }
        const auto own = series.tracker.deviations(0, series.tracker.points().size());
        for (std::size_t i = 0; i < own.size(); ++i) {
            deviations[series.tracker.turn_of(i)].push_back(own[i]);
        }
    }
    deviations.erase(state.turn);
    for (const auto& [turn, values] : deviations) {
        state.machine.tracker.observe(turn, median(values), 1, machine_floor, prior_of(state, state.machine));
    }
}

void update_prior(State& state) {
    // Enough benchmarks to learn a suite's noise from.
    constexpr std::size_t prior_sample = 400;
    std::vector<NoisePrior::Sample> samples;
    std::size_t eligible = 0;
    for (const auto& one : state.benchmarks) {
        const auto& noise = one.tracker.noise();
        if (one.feels_machine && noise.degrees > 0 && eligible++ % (1 + state.active / prior_sample) == 0) {
            const auto end = one.tracker.points().size() - std::min(one.tracker.points().size(), step_window);
            samples.push_back({noise.scale, one.tracker.residuals(end - std::min(end, noise.degrees), end)});
        }
    }
    state.prior = NoisePrior::learn(samples);
    state.next_prior = state.turn + 1 + std::min<std::size_t>(state.turn / 4, 15);
}

void follow_if_worth_telling(const State& state, SeriesState& series, const std::optional<Shift>& shift) {
    if (shift && is_worth_telling(state, series, *shift)) {
        std::erase_if(series.shifts, [](const Shift& other) { return !other.has_level; });
        series.shifts.push_back(*shift);
    }
}

/// Drifts and stays join the shifts that are followed. Jumps in noise are given back.
std::vector<Onset> find_slow_changes(State& state, std::span<SeriesState* const> series) {
    std::vector<std::optional<Place>> jumps(series.size());
    parallel_for(series.size(), grain, [&](std::size_t i) {
        auto& one = *series[i];
        if (&one != &state.machine) {
            follow_if_worth_telling(state, one, find_stay(one));
        }
        if (one.tracker.results() % runs_between_looks != 0) {
            return;
        }
        if (&one != &state.machine) {
            jumps[i] = find_noise_jump(one.tracker);
        }
        if (jumps[i]) {
            one.tracker.forget_noise(jumps[i]->onset, state.prior);
        } else {
            follow_if_worth_telling(state, one, find_drift(one));
        }
    });
    std::vector<Onset> onsets;
    for (std::size_t i = 0; i < series.size(); ++i) {
        if (jumps[i]) {
            onsets.push_back({.benchmark = static_cast<std::size_t>(series[i] - state.benchmarks.data()),
                              .kind = ChangeKind::variance,
                              .place = *jumps[i],
                              .size = 1,
                              .probability = state.survival(*series[i], series[i]->tracker.noise().scale, step_window,
                                                            shift_horizon),
                              .certain = true});
        }
    }
    return onsets;
}

} // namespace

std::vector<Onset> levels_of(const State& state, std::size_t benchmark) {
    const auto& series = state.benchmarks[benchmark];
    std::vector<Onset> onsets;
    for (const auto* one : {&series, &state.machine}) {
        const auto& tracker = one->tracker;
        for (const auto& level : std::span(tracker.levels()).subspan(1)) {
            const auto onset = tracker.turn_of(level.start);
            const Place place{tracker.turn_of(level.start - 1), onset, onset};
            onsets.push_back({.benchmark = benchmark,
                              .place = place,
                              .size = state.level_at(benchmark, place.end) - state.level_at(benchmark, place.start),
                              .suite_wide = one != &series});
        }
        if (!series.feels_machine) {
            break;
        }
    }
    return onsets;
}

void add_benchmark(State& state, const Traits& traits) {
    if (auto& least = state.machine.traits.min_effect; state.turn == 0) {
        least = state.benchmarks.empty() ? traits.min_effect : std::min(traits.min_effect, least);
        state.machine.tracker = Tracker(least);
    }
    state.benchmarks.push_back({traits, Tracker(traits.min_effect)});
}

std::vector<Onset> advance(State& state, std::span<const Reading> readings, Recorded recorded) {
    std::vector<Reading> values;
    std::ranges::copy_if(readings, std::back_inserter(values), &Reading::has_value);
    meet_benchmarks(state, values);
    place_run(state, values, recorded);
    const auto& host = host_named(state, recorded.host);
    auto& kind = *std::ranges::find(state.kinds, state.recent_runs.back().kind, &MachineKind::number);
    parallel_for(values.size(), grain, [&](std::size_t i) { observe(state, values[i], kind, host); });
    std::vector<SeriesState*> series;
    for (const auto& reading : values) {
        series.push_back(&state.benchmarks[reading.benchmark]);
    }
    // A run with too few timings says nothing of the machine.
    if (auto& machine = state.machine;
        std::ranges::count(series, true, &SeriesState::feels_machine) >= std::ptrdiff_t{least_for_machine}) {
        if (machine.tracker.points().empty()) {
            give_machine_a_past(state);
        }
        const auto& effect = state.recent_runs.back().effect;
        machine.tracker.observe(state.turn, machine.tracker.level() + effect.shift, effect.inflation, machine_floor,
                                prior_of(state, machine));
        series.push_back(&machine);
        review_kinds(state);
    }
    review_hosts(state);
    follow_shifts(state, series);
    find_steps(state, series);
    if (state.turn >= state.next_prior) {
        update_prior(state);
    }
    auto onsets = find_slow_changes(state, series);
    std::ranges::move(tell_shifts(state, series), std::back_inserter(onsets));
    std::ranges::move(find_lapses(state, readings), std::back_inserter(onsets));
    ++state.turn;
    return onsets;
}

} // namespace regress::stats
