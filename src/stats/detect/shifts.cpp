// What becomes of a shift once it is found: it is followed until it ends or has plainly lasted, which teaches the
// machine's `Durations`, and it is told as soon as that is worth a reader's time.
#include "stats/detect/stages.h"
#include "stats/levels/stays.h"

#include <map>
#include <set>

namespace regress::stats {
namespace {

using OnsetAndWay = std::pair<Turn, bool>;

OnsetAndWay onset_and_way(const Shift& shift) {
    return {shift.place.onset, shift.size > 0};
}

/// That a shift is no ordinary noise.
double chance_of(const Shift& shift) {
    return 1 / (1 + std::exp(-double{shift.log_odds}));
}

/// Trials that were added to settle a suspicion count as results.
std::size_t results_of(const SeriesState& series, const Shift& shift) {
    return std::max<std::size_t>(shift.age, std::min<std::size_t>(patient_results, shift.age + series.reruns));
}

/// The chance that a shift is no ordinary noise, and lasts `results` in all.
double chance_to_last(const State& state, const SeriesState& series, const Shift& shift, std::size_t results) {
    return state.survival(series, shift.size, results_of(series, shift), results) * chance_of(shift);
}

/// The chance that people are given. It does not decide what is told, since a change that may be reverted is news too.
double stated_chance(const State& state, const SeriesState& series, const Shift& shift) {
    const auto to_come = lasting_results - std::min(lasting_results, results_of(series, shift));
    return std::min(chance_to_last(state, series, shift, lasting_results),
                    state.durations[state.sort_of(series)].survival_of_announced(to_come));
}

bool is_sure(const Shift& shift) {
    // At about a dozen to one, a suite's noise makes one false shift in a hundred runs.
    constexpr double sure_odds = 12;
    return shift.log_odds >= std::log(sure_odds) && !shift.seems_over;
}

/// Takes in the newest result, and says whether it ends the shift. One that is near both levels may be noise.
bool ends_now(const Tracker& tracker, Shift& shift) {
    const auto& point = tracker.points().back();
    const double noise = tracker.noise().cautious_scale() * point.inflation();
    const double from_old = point.value - shift.before;
    const double from_new = from_old - shift.size;
    const bool is_back = from_old / shift.size < 0.5;
    if (shift.has_level) {
        const auto& density = NoiseDensity::generic();
        const double news = std::log(density(from_new / noise) / density(from_old / noise));
        shift.log_odds += static_cast<float>((is_back ? news : std::max(news, 0.0)) / tracker.noise().dependence());
    }
    return std::exchange(shift.seems_over, is_back) ? is_back : is_back && std::abs(from_new) > 3 * noise;
}

/// A shift that is held back, as one more visit to a mode, may be interrupted and then go on for good. Its level would
/// hide that, so it is reported for as long as it takes to outlast any visit.
bool lives_on(const Tracker& tracker, const Shift& shift) {
    return tracker.turn_of(tracker.level_start()) <= shift.place.end &&
           tracker.points().size() - tracker.level_start() <= visit_memory;
}

/// Gives a shift a level of its own, so that the next is measured from there.
void begin_level(const State& state, SeriesState& series, Shift& shift) {
    if (shift.kind == ChangeKind::step && shift.age > 1 && widen_to_ramp(series.tracker, shift.place)) {
        shift.kind = ChangeKind::drift;
    }
    series.tracker.cut(series.tracker.turn_of(series.tracker.points().size() - shift.age), prior_of(state, series));
    shift.has_level = true;
}

/// A benchmark's tracker holds only what it does beyond its suite, so its results show the sum of the two moves.
double expected_size(const State& state, const SeriesState& series, const Shift& shift, std::size_t benchmark) {
    const auto& own = state.benchmarks[benchmark];
    if (!own.feels_machine) {
        return shift.size;
    }
    const auto& other = &series == &own ? state.machine : own;
    double size = shift.size;
    for (const auto& beside : other.shifts) {
        if (beside.place.onset == shift.place.onset && std::isfinite(beside.log_odds)) {
            size += beside.size;
        }
    }
    return size;
}

Onset onset_of(const State& state, const SeriesState& series, const Shift& shift, std::size_t benchmark) {
    return {.benchmark = benchmark,
            .kind = shift.kind,
            .place = shift.place,
            .size = expected_size(state, series, shift, benchmark),
            .probability = stated_chance(state, series, shift),
            .certain = shift.is_told,
            .only_joins = shift.is_told && !shift.is_news,
            .suite_wide = &series == &state.machine};
}

/// A shift of the machine is reported for each benchmark that feels it.
void report(const State& state, std::span<SeriesState* const> series, const SeriesState& moved, const Shift& shift,
            std::vector<Onset>& onsets) {
    const auto add = [&](const SeriesState& benchmark) {
        onsets.push_back(onset_of(state, moved, shift, static_cast<std::size_t>(&benchmark - state.benchmarks.data())));
    };
    if (&moved != &state.machine) {
        add(moved);
        return;
    }
    for (const auto* other : series) {
        if (other != &state.machine && other->feels_machine) {
            add(*other);
        }
    }
}

} // namespace

void follow_shifts(State& state, std::span<SeriesState* const> series) {
    constexpr std::size_t disturbances_kept = 12;
    // Benchmarks that shift together are one piece of experience.
    std::map<OnsetAndWay, double> together;
    for (const auto* one : series) {
        for (const auto& shift : one->shifts) {
            together[onset_and_way(shift)] += 1;
        }
    }
    for (auto* one : series) {
        auto& durations = state.durations[state.sort_of(*one)];
        for (auto& disturbance : one->disturbances) {
            disturbance.weight *= static_cast<float>(experience_kept);
        }
        std::erase_if(one->interrupted, [&](const Shift& shift) { return !lives_on(one->tracker, shift); });
        std::vector<Shift> kept;
        for (auto shift : one->shifts) {
            const double weight = chance_of(shift) / together[onset_and_way(shift)];
            const bool has_ended = ends_now(one->tracker, shift);
            durations.see(shift.size, shift.age, has_ended, weight);
            if (shift.is_news && shift.age < lasting_results) {
                durations.see_announced(has_ended, weight);
            }
            if (has_ended && shift.is_told) {
                one->interrupted = {shift};
            }
            if (has_ended) {
                if (one->disturbances.size() == disturbances_kept) {
                    one->disturbances.erase(one->disturbances.begin());
                }
                one->disturbances.push_back({shift.size, shift.age});
                durations.count(one->disturbances.back(), one == &state.machine ? 1 : state.active);
            } else if (++shift.age < shift.late + (shift.has_level ? shift_horizon : step_window + 1)) {
                kept.push_back(shift);
            }
        }
        one->shifts = std::move(kept);
    }
    // A timing spikes about once in a hundred results, so fifteen of them do as often as a suite changes. A count is
    // seldom disturbed at all.
    state.durations[0].expect_spikes(std::max(2.0, real(state.active) / 15));
    state.durations[1].expect_spikes(0.0035);
    std::ranges::for_each(state.durations, &Durations::fade);
}

bool is_worth_telling(const State& state, const SeriesState& series, const Shift& shift) {
    // Before its third result, a shift is told only if that result is all but sure to agree.
    constexpr double all_but_sure = 0.99;
    // The harm of a change that goes untold grows with its size, and that of a needless signal does not. One of this
    // size is worth telling at even odds that it stays for weeks; docs/figures.md has the trade. It shrinks with
    // `min_effect`.
    constexpr double even_size = 0.032;
    constexpr double usual_min_effect = 0.01;

    const double size = std::abs(shift.size);
    const auto lasts = [&](std::size_t results) { return chance_to_last(state, series, shift, results); };
    const double odds_needed = square(even_size * std::min(1.0, series.traits.min_effect / usual_min_effect) / size);
    return size >= series.traits.min_effect && is_sure(shift) && lasts(lasting_results) >= 0.5 &&
           lasts(shift.age + shift_horizon) >= odds_needed / (1 + odds_needed) &&
           (results_of(series, shift) >= patient_results || lasts(patient_results) >= all_but_sure);
}

std::vector<Onset> tell_shifts(State& state, std::span<SeriesState* const> series) {
    // A change that is told anyway costs nothing more for each benchmark that is sure to share it.
    std::set<OnsetAndWay> told;
    std::set<OnsetAndWay> known;
    for (auto* one : series) {
        for (auto& shift : one->shifts) {
            shift.is_news = shift.is_news || (shift.is_young() && is_worth_telling(state, *one, shift));
            shift.is_told |= shift.is_news;
            if (shift.is_news) {
                told.insert(onset_and_way(shift));
            }
            if (shift.has_level) {
                known.insert(onset_and_way(shift));
            }
        }
    }
    const auto known_before = known.size();
    std::vector<Onset> onsets;
    for (auto* one : series) {
        for (auto& shift : one->shifts) {
            const bool is_due = is_sure(shift) && results_of(*one, shift) >= patient_results;
            shift.is_told |= is_due && told.contains(onset_and_way(shift));
            if (!shift.has_level && (shift.is_told || is_due)) {
                begin_level(state, *one, shift);
                known.insert(onset_and_way(shift));
            }
            if (shift.is_told) {
                one->anchor =
                    std::max(one->anchor, shift.kind == ChangeKind::drift ? shift.place.end : shift.place.onset);
            }
            if (shift.is_young() && (shift.is_told || !shift.has_level) && std::isfinite(shift.log_odds)) {
                report(state, series, *one, shift, onsets);
            }
        }
        for (const auto& shift : one->interrupted) {
            if ((one->tracker.points().back().value - shift.before) / shift.size > 0.5) {
                report(state, series, *one, shift, onsets);
            }
        }
    }
    state.changes.add(real(known.size() - known_before), 1);
    return onsets;
}

} // namespace regress::stats
