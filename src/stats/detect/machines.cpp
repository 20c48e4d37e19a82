#include "stats/detect/stages.h"

#include "stats/noise/kinds.h"
#include "support/parallel.h"

#include <numbers>
#include <set>

namespace regress::stats {
namespace {

// Enough benchmarks to pin down a run's medians.
constexpr std::size_t run_sample = 512;

// More kinds than this would each come too seldom to be learnt.
constexpr std::size_t most_kinds = 8;

// A kind's offsets follow about its last sixteen runs, since a commit may suit one CPU better than another.
constexpr double offset_memory = 16;

double recent_runs_of(const State& state, const MachineKind& kind) {
    return static_cast<double>(std::ranges::count(state.recent_runs, kind.number, &MachineRun::kind));
}

std::optional<Split> split_runs(const State& state, std::span<const Turn> runs,
                                std::span<const std::vector<bool>> hints, std::size_t seeds) {
    Deviations table(runs.size());
    std::vector<double> scales;
    std::size_t eligible = 0;
    for (const auto& one : state.benchmarks) {
        const auto& tracker = one.tracker;
        if (!one.feels_machine || eligible++ % (1 + state.active / (kind_sample + 1)) != 0) {
            continue;
        }
        scales.push_back(tracker.noise().scale);
        auto index = tracker.index_of(runs[0]);
        const auto deviations = tracker.deviations(0, tracker.points().size());
        for (std::size_t i = 0; i < runs.size(); ++i) {
            while (index < deviations.size() && tracker.turn_of(index) < runs[i]) {
                ++index;
            }
            const bool has_result = index < deviations.size() && tracker.turn_of(index) == runs[i];
            table[i].push_back(has_result ? deviations[index] / tracker.noise().scale : NAN);
        }
    }
    return split_kind(table, scales, hints, seeds);
}

/// Divides a kind's runs between it and a new kind. Both get offsets from the present levels, to which the other
/// kinds are tied as well, and the runs' points are corrected.
void found_kind(State& state, MachineKind& parent, std::span<const Turn> runs, const Split& split) {
    const auto place_of = [&](Turn run) {
        const auto at = std::ranges::lower_bound(runs, run);
        return at != runs.end() && *at == run ? std::optional(static_cast<std::size_t>(at - runs.begin()))
                                              : std::nullopt;
    };
    const auto separate = [&](SeriesState& series) {
        auto& tracker = series.tracker;
        series.disturbances.clear(); // most were this kind's runs
        std::array<std::vector<double>, 2> sides;
        std::size_t visits = 0;
        std::optional<bool> last;
        const auto deviations = tracker.deviations(0, tracker.points().size());
        for (std::size_t i = 0; i < deviations.size(); ++i) {
            if (const auto place = place_of(tracker.turn_of(i))) {
                const bool is_other = split.is_other[*place];
                sides[is_other ? 1 : 0].push_back(deviations[i]);
                visits += std::exchange(last, is_other) != is_other ? 1U : 0U;
            }
        }
        // Unless this series has met each kind three times, its difference may be a step that a commit has just made.
        const auto offsets = visits >= 6 ? std::array{median(sides[0]), median(sides[1])} : std::array{0.0, 0.0};
        tracker.amend(
            [&](Turn run, Tracker::Point& point) {
                if (const auto place = place_of(run)) {
                    point.value -= static_cast<float>(offsets[split.is_other[*place] ? 1 : 0]);
                    point.set_inflation(split.inflations[*place]);
                }
            },
            prior_of(state, series));
        return offsets;
    };
    parent.offsets.resize(state.benchmarks.size());
    MachineKind kind = parent;
    kind.number = ++state.kinds_found;
    const std::array both{&parent, &kind};
    const auto shifts = separate(state.machine);
    std::array<std::vector<double>, 2> tilts;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        auto& recent = state.recent_runs[runs[i] - state.first_recent()];
        const std::size_t side = split.is_other[i] ? 1 : 0;
        both[side]->cpu = tilts[side].empty() || both[side]->cpu == recent.recorded.cpu ? recent.recorded.cpu : 0;
        tilts[side].push_back(recent.effect.tilt);
        recent.kind = both[side]->number;
        recent.effect.inflation = split.inflations[i];
    }
    for (std::size_t side = 0; side < both.size(); ++side) {
        both[side]->shift += shifts[side];
        both[side]->runs = std::min(offset_memory, real(tilts[side].size()));
    }
    parallel_for(state.benchmarks.size(), 256, [&, tilt = std::array{mean(tilts[0]), mean(tilts[1])}](std::size_t b) {
        if (auto& one = state.benchmarks[b]; one.feels_machine) {
            const auto offsets = separate(one);
            for (std::size_t side = 0; side < both.size(); ++side) {
                both[side]->offsets[b] += static_cast<float>(offsets[side] + (one.share.value() - 1) * tilt[side]);
            }
        }
    });
    if (state.kinds.size() == most_kinds) {
        state.kinds.erase(std::ranges::min_element(state.kinds, {},
                                                   [&](const MachineKind& one) { return recent_runs_of(state, one); }));
    }
    state.kinds.push_back(std::move(kind));
}

bool split_a_kind(State& state) {
    for (auto& kind : state.kinds) {
        std::vector<Turn> runs;
        std::vector<std::uint32_t> cpus;
        std::size_t seeds = 0;
        for (std::size_t i = 0; i < state.recent_runs.size(); ++i) {
            if (state.recent_runs[i].kind == kind.number) {
                runs.push_back(state.first_recent() + i);
                cpus.push_back(state.recent_runs[i].recorded.cpu);
                seeds += i + runs_between_looks >= state.recent_runs.size() ? 1U : 0U;
            }
        }
        std::vector<std::vector<bool>> hints;
        for (const auto cpu : std::set(cpus.end() - static_cast<std::ptrdiff_t>(seeds), cpus.end())) {
            std::ranges::transform(cpus, std::back_inserter(hints.emplace_back()),
                                   [&](std::uint32_t other) { return other == cpu; });
        }
        if (const auto split = seeds == 0 ? std::nullopt : split_runs(state, runs, hints, seeds)) {
            found_kind(state, kind, runs, *split);
            return true;
        }
    }
    return false;
}

/// That a kind which has had this share of the runs, once it has come, comes so many times in a row. A pool's mix
/// changes from week to week, so the share is worth only a week of runs, and each run of the streak adds to it.
double chance_of_streak(double share, std::size_t runs) {
    constexpr double weight = 7;
    double chance = 1;
    for (std::size_t seen = 1; seen < runs; ++seen) {
        chance *= (weight * share + real(seen)) / (weight + real(seen));
    }
    return chance;
}

/// A rare kind that keeps coming is no longer the luck of the pool: a commit looks like it, or the hardware has
/// changed. Its latest runs go to the usual kind, against which they show as a step.
void end_stuck_kind(State& state) {
    // So long a streak comes by chance once in a thousand.
    constexpr double by_chance = 1e-3;
    auto& runs = state.recent_runs;
    const auto stuck = std::ranges::find(state.kinds, runs.back().kind, &MachineKind::number);
    const auto streak = std::span(runs).last(static_cast<std::size_t>(
        std::find_if(runs.rbegin(), runs.rend(), [&](const auto& run) { return run.kind != stuck->number; }) -
        runs.rbegin()));
    if (2 * streak.size() > kind_memory) {
        return; // too few runs before it are remembered to say that it was rare
    }
    const auto earlier = [&](const MachineKind& kind) {
        return recent_runs_of(state, kind) - (&kind == &*stuck ? real(streak.size()) : 0);
    };
    const auto& usual = *std::ranges::max_element(state.kinds, {}, earlier);
    const double share = (earlier(*stuck) + 1) / real(runs.size() - streak.size() + 2);
    if (&usual == &*stuck || chance_of_streak(share, streak.size()) > by_chance) {
        return;
    }
    const auto give_back = [&](SeriesState& series, double offset) {
        series.tracker.amend(
            [&](Turn run, Tracker::Point& point) {
                point.value += run + streak.size() > state.turn ? static_cast<float>(offset) : 0;
            },
            prior_of(state, series));
    };
    give_back(state.machine, stuck->shift - usual.shift);
    for (std::size_t b = 0; b < state.benchmarks.size(); ++b) {
        give_back(state.benchmarks[b], stuck->offset(b) - usual.offset(b));
    }
    std::ranges::for_each(streak, [&](MachineRun& run) { run.kind = usual.number; });
    state.kinds.erase(stuck);
}

/// A run that is unlike the levels but like the results just before it is not noisy, and nor were they: a commit has
/// moved many benchmarks, each by its own amount.
std::uint32_t trust_if_repeated(State& state, std::span<const Reading* const> sample,
                                std::span<const MachineReading> misses, MachineEffect& effect) {
    std::vector<double> moves;
    for (std::size_t i = 0; i < sample.size(); ++i) {
        const auto& tracker = state.benchmarks[sample[i]->benchmark].tracker;
        const double own = misses[i].residual - effect.effect(misses[i].share);
        moves.push_back((own - (tracker.points().back().value - tracker.level())) / misses[i].scale);
    }
    const double spread = mad(moves, median(moves));
    if (effect.inflation == 1 || spread >= effect.inflation) {
        return 0;
    }
    // In a pool, a new kind of machine may well come three times in a row.
    const auto repeats = state.recent_runs.back().repeats + 1;
    if (repeats >= (state.kinds.size() > 1 ? 3U : 1U)) {
        effect.inflation = std::max(1.0, spread / std::numbers::sqrt2);
        for (auto& one : state.benchmarks) {
            one.tracker.trust_last(one.feels_machine ? repeats : 0, effect.inflation);
        }
        state.machine.tracker.trust_last(repeats, effect.inflation);
    }
    return repeats;
}

/// That a run is of one kind, as a logarithm.
double evidence_for(const State& state, const MachineKind& kind, std::span<const MachineReading> misses,
                    const MachineEffect& effect, std::uint32_t cpu) {
    // A recorded CPU all but settles it.
    constexpr double cpu_log_odds = 10;
    double evidence = kind_likelihood(misses, effect) + std::log(recent_runs_of(state, kind) + 0.5) +
                      std::log(NoiseDensity::generic()(effect.shift / state.machine.tracker.noise().scale));
    if (cpu != 0 && kind.cpu != 0) {
        evidence += cpu == kind.cpu ? cpu_log_odds : -cpu_log_odds;
    }
    return evidence;
}

} // namespace

void place_run(State& state, std::span<const Reading> readings, Recorded recorded) {
    const auto& host = host_named(state, recorded.host);
    std::vector<const Reading*> sample;
    for (std::size_t i = 0, eligible = 0; i < readings.size(); ++i) {
        const auto& one = state.benchmarks[readings[i].benchmark];
        if (one.feels_machine && !one.tracker.points().empty() &&
            eligible++ % (1 + readings.size() / run_sample) == 0) {
            sample.push_back(&readings[i]);
        }
    }
    MachineKind* chosen = &state.kinds.front();
    MachineEffect effect;
    std::vector<MachineReading> misses;
    double best = -std::numeric_limits<double>::infinity();
    for (auto& kind : state.kinds) {
        std::vector<MachineReading> own;
        for (const auto* reading : sample) {
            const auto& one = state.benchmarks[reading->benchmark];
            own.push_back({reading->value - state.absolute(reading->benchmark, one.tracker.level()) -
                               kind.total(reading->benchmark) - host.total(reading->benchmark),
                           one.tracker.noise().scale, one.share.value()});
        }
        const auto fitted = fit_machine(own);
        const double evidence = state.kinds.size() == 1 ? 0 : evidence_for(state, kind, own, fitted, recorded.cpu);
        if (evidence > best) {
            best = evidence;
            chosen = &kind;
            effect = fitted;
            misses = std::move(own);
        }
    }
    chosen->runs = std::min(offset_memory, chosen->runs + 1);
    if (state.kinds.size() > 1 || !chosen->offsets.empty()) {
        chosen->offsets.resize(state.benchmarks.size());
    }
    const auto repeats = trust_if_repeated(state, sample, misses, effect);
    if (state.recent_runs.size() == kind_memory) {
        state.recent_runs.erase(state.recent_runs.begin());
    }
    state.recent_runs.push_back({chosen->number, recorded, effect, repeats});
}

void review_kinds(State& state) {
    // A run this much noisier than usual may be of other hardware.
    constexpr double strange_inflation = 1.7;
    std::erase_if(state.kinds, [&](const MachineKind& kind) { return recent_runs_of(state, kind) == 0; });
    end_stuck_kind(state);
    // One division may well leave another to be made.
    for (bool again = state.turn % runs_between_looks == 0 ||
                      state.recent_runs.back().effect.inflation > strange_inflation;
         again;) {
        again = split_a_kind(state) && state.kinds.size() < most_kinds;
    }
}

} // namespace regress::stats
