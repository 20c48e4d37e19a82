#include "stats/detect/stages.h"

namespace regress::stats {
namespace {

// The chance a run, over the whole suite, of taking a passing lapse for a lasting one. Benchmarks are retired on
// purpose far more often than they break in silence, so a gap is held to the stricter figure.
constexpr double failure_budget = 2e-3;
constexpr double gap_budget = 1e-5;

// Until a benchmark has reported this often, nobody knows how often it is meant to.
constexpr std::uint32_t results_for_a_habit = 3;

void note_result(State& state, Attendance& own, const Reading& reading) {
    if (!reading.has_value()) {
        own.failures += reading.health == Health::failed ? 1 : 0;
        return;
    }
    const auto gap = static_cast<std::uint32_t>(own.results == 0 ? 0 : state.turn - own.last_result);
    const bool is_over = reading.health == Health::over_budget;
    // A gap that the benchmark keeps making is its schedule, and no lapse.
    const bool has_lapsed = own.failures > 0 || gap > std::max(1U, own.usual_gap);
    state.lapses.events += has_lapsed ? 1 : 0;
    own = {.results = own.results + 1,
           .lapses = own.lapses + (has_lapsed ? 1 : 0),
           .last_result = state.turn,
           .usual_gap = own.failures > 0 ? own.usual_gap : std::max(gap, own.usual_gap * 9 / 10),
           .last_within = is_over && own.results > 0 ? own.last_within : state.turn,
           .overruns = is_over ? own.overruns + 1 : 0};
}

} // namespace

std::vector<Onset> find_lapses(State& state, std::span<const Reading> readings) {
    const double suite_rate = state.lapses.events / (state.lapses.occasions + 1);
    state.lapses.add(0, real(readings.size()));
    for (const auto& reading : readings) {
        note_result(state, state.benchmarks[reading.benchmark].attendance, reading);
    }
    std::vector<Onset> onsets;
    const auto add = [&](std::size_t benchmark, ChangeKind kind, Turn start, bool certain, double by_chance) {
        // One benchmark in the suite breaks for good about once in a hundred runs.
        const double probability = 1 / (1 + 100 * by_chance * real(state.active));
        const auto onset = std::min(start + 1, state.turn);
        onsets.push_back({benchmark, kind, {start, onset, onset}, 1, probability, certain});
    };
    for (std::size_t b = 0; b < state.benchmarks.size(); ++b) {
        auto& own = state.benchmarks[b].attendance;
        // The suite's rate counts as thirty of a benchmark's own results. Even a suite that has never lapsed may.
        const double rate = std::min(0.9, (own.lapses + 30 * suite_rate) / (own.results + 30));
        const auto by_chance = [&](double times) { return std::pow(std::max(0.005, rate), times); };
        const auto is_unlikely = [&](double times, double budget) {
            return std::pow(rate, times) * real(state.active) <= budget;
        };
        // Two results in a row are needed, so that one spike is not enough.
        if (own.last_result == state.turn && own.overruns > 0 && own.overruns <= 2) {
            add(b, ChangeKind::budget, own.last_within, own.overruns == 2, by_chance(own.overruns));
        }
        if (own.results == 0 || own.is_told || own.last_result == state.turn) {
            continue;
        }
        const double missed = real(state.turn - own.last_result) / std::max(1U, own.usual_gap);
        if (own.failures > 0) {
            const bool is_plain = state.benchmarks[b].traits.never_flaky && own.lapses == 0;
            const double times = std::max<double>(own.failures, missed);
            own.is_told = is_plain || (times >= 2 && is_unlikely(times, failure_budget));
            add(b, ChangeKind::failure, own.last_result, own.is_told, is_plain ? 0 : by_chance(times));
        } else if (own.results >= results_for_a_habit && missed >= (rate > 0 ? 4 : 3) &&
                   is_unlikely(missed, gap_budget)) {
            own.is_told = true;
            add(b, ChangeKind::missing, own.last_result, true, by_chance(missed));
        }
    }
    return onsets;
}

std::vector<Onset> fall_silent(State& state) {
    std::vector<Onset> onsets;
    const auto last = state.turn - 1;
    for (std::size_t b = 0; b < state.benchmarks.size(); ++b) {
        if (auto& own = state.benchmarks[b].attendance; own.results > 0 && !std::exchange(own.is_told, true)) {
            onsets.push_back({b, ChangeKind::missing, {own.last_result, last, last}, 1, 1, true});
        }
    }
    return onsets;
}

} // namespace regress::stats
