#include "stats/detect/hindsight.h"

#include "stats/levels/stays.h"
#include "stats/noise/kinds.h"
#include "support/parallel.h"

#include <numbers>
#include <utility>

namespace regress::stats {
namespace {

// Enough benchmarks to pin down a run's median to a tenth of one benchmark's noise.
constexpr std::size_t sample_size = 256;

// A running median over this many runs on each side follows steps and ignores a bad week's worth of spikes.
constexpr std::size_t half_window = 7;

// A lopsided window would take the first runs of a step near either end for the machine's doing. So it narrows there,
// as far as three runs at the end still decide it.
constexpr std::size_t least_half_window = 2;

std::vector<double> running_median(const std::vector<Reading>& readings) {
    std::vector<double> window; // sorted
    std::vector<double> levels(readings.size());
    for (std::size_t t = 0, first = 0, end = 0; t < readings.size(); ++t) {
        const auto half = std::clamp(std::min(t, readings.size() - 1 - t), least_half_window, half_window);
        for (; end < std::min(readings.size(), t + half + 1); ++end) {
            window.insert(std::ranges::lower_bound(window, readings[end].value), readings[end].value);
        }
        for (; first + half < t; ++first) {
            window.erase(std::ranges::lower_bound(window, readings[first].value));
        }
        levels[t] = (window[window.size() / 2] + window[(window.size() - 1) / 2]) / 2;
    }
    return levels;
}

} // namespace

struct Hindsight::Sampled {
    Traits traits;
    std::vector<Reading> readings;
    std::vector<double> levels;
    double scale = 0;
    double share = 1;
};

Hindsight::Hindsight(const Suite& suite) : runs_(suite.runs.size()), hazards_(runs_.size(), changes_per_result) {
    for (const auto& run : suite.runs) {
        hosts_.push_back({.name = run.host});
    }
    std::vector<Sampled> sample(std::min(suite.benchmarks.size(), sample_size));
    for (std::size_t i = 0; i < sample.size(); ++i) {
        const auto b = i * suite.benchmarks.size() / sample.size();
        sample[i] = {suite.benchmarks[b], suite.readings(b)};
    }
    std::erase_if(sample, [](const Sampled& one) { return !one.traits.shares_machine || one.readings.empty(); });
    if (sample.size() < least_for_machine) {
        return;
    }
    const auto as_read = sample;
    guess_levels(sample);
    if (looks_like_pool(sample, suite.runs)) {
        sample = as_read;
        find_kinds(sample, suite.runs);
        guess_levels(sample);
    }
    learn_machine(sample);
    learn_changes(sample);
    learn_machine(sample);
}

void Hindsight::guess_levels(std::vector<Sampled>& sample) const {
    parallel_for(sample.size(), 8, [&](std::size_t i) {
        auto& one = sample[i];
        const double floor = scale_floor(one.traits, one.readings.back().resolution);
        const auto offsets = offsets_of(one.readings, floor);
        for (std::size_t t = 0; t < offsets.size(); ++t) {
            one.readings[t].value -= offsets[t];
        }
        one.levels = running_median(one.readings);
        std::vector<double> residuals(one.levels.size());
        for (std::size_t t = 0; t < residuals.size(); ++t) {
            residuals[t] = one.readings[t].value - one.levels[t];
        }
        one.scale = std::max(mad(residuals, 0), floor);
    });
}

/// A look at each stretch of runs, which costs far less than following the kinds run by run.
bool Hindsight::looks_like_pool(std::span<const Sampled> sample, std::span<const Recorded> recorded) const {
    if (std::ranges::adjacent_find(recorded, std::not_equal_to{}, &Recorded::cpu) != recorded.end()) {
        return true;
    }
    const auto stride = 1 + sample.size() / kind_sample;
    Deviations table(runs_.size(), std::vector<double>((sample.size() + stride - 1) / stride, NAN));
    std::vector<double> scales;
    for (std::size_t i = 0; i < sample.size(); i += stride) {
        const auto& one = sample[i];
        for (std::size_t t = 0; t < one.readings.size(); ++t) {
            table[one.readings[t].turn][scales.size()] = (one.readings[t].value - one.levels[t]) / one.scale;
        }
        scales.push_back(one.scale);
    }
    for (auto end = table.end(); end != table.begin();) {
        const auto first = end - std::min<std::ptrdiff_t>(end - table.begin(), kind_memory);
        if (takes_turns_plainly({first, std::exchange(end, first)}, scales)) {
            return true;
        }
    }
    return false;
}

void Hindsight::find_kinds(std::span<const Sampled> sample, std::span<const Recorded> recorded) {
    State state;
    std::vector<std::vector<Reading>> by_run(recorded.size());
    for (std::size_t i = 0; i < sample.size(); i += 1 + sample.size() / (2 * kind_sample)) {
        for (auto reading : sample[i].readings) {
            reading.benchmark = static_cast<std::uint32_t>(state.benchmarks.size());
            by_run[reading.turn].push_back(reading);
        }
        add_benchmark(state, sample[i].traits);
    }
    for (std::size_t run = 0; run < recorded.size(); ++run) {
        static_cast<void>(advance(state, by_run[run], recorded[run]));
        // What is known of a run improves while it is recent.
        auto turn = state.turn - state.recent_runs.size();
        for (const auto& recent : state.recent_runs) {
            hosts_[turn].kind = recent.kind;
            ++turn;
        }
    }
}

std::vector<double> Hindsight::offsets_of(const std::vector<Reading>& readings, double floor) const {
    std::vector<double> offsets;
    if (std::ranges::adjacent_find(hosts_, std::not_equal_to{}) != hosts_.end()) {
        std::vector<double> values;
        std::vector<Host> hosts;
        for (const auto& reading : readings) {
            values.push_back(reading.value);
            hosts.push_back(hosts_[reading.turn]);
        }
        offsets = host_offsets(values, hosts, floor);
    }
    offsets.resize(readings.size());
    return offsets;
}

void Hindsight::learn_machine(const std::vector<Sampled>& sample) {
    std::vector<std::vector<MachineReading>> by_run(runs_.size());
    for (const auto& one : sample) {
        for (std::size_t t = 0; t < one.readings.size(); ++t) {
            by_run[one.readings[t].turn].push_back({one.readings[t].value - one.levels[t], one.scale, one.share});
        }
    }
    parallel_for(runs_.size(), 32, [&](std::size_t run) { runs_[run] = fit_machine(by_run[run]); });
}

void Hindsight::learn_changes(std::vector<Sampled>& sample) {
    std::vector<Fit> fits(sample.size());
    parallel_for(sample.size(), 8, [&](std::size_t i) { fits[i] = fit(sample[i].readings, sample[i].traits); });
    std::vector<NoisePrior::Sample> noises;
    std::vector<double> changed(runs_.size());
    for (std::size_t i = 0; i < sample.size(); ++i) {
        auto& one = sample[i];
        auto& found = fits[i].changes;
        one.levels = std::move(found.levels);
        one.scale = found.scale;
        one.share = fits[i].share;
        auto& residuals = noises.emplace_back(NoisePrior::Sample{one.scale}).residuals;
        for (std::size_t t = 0; t < one.readings.size(); ++t) {
            const auto& reading = one.readings[t];
            residuals.push_back((reading.value - fits[i].machine[t] - one.levels[t]) / runs_[reading.turn].inflation);
        }
        for (const auto& change : found.changes) {
            changed[one.readings[change.index].turn] += 1;
        }
    }
    prior_ = NoisePrior::learn(noises);
    // Counts within three standard deviations of chance, a benchmark's own change among them, add nothing.
    const double by_chance = changes_per_result * real(sample.size());
    for (std::size_t run = 0; run < changed.size(); ++run) {
        const double excess = changed[run] - 1 - by_chance - 3 * std::sqrt(by_chance);
        hazards_[run] = std::min(0.5, changes_per_result + std::max(0.0, excess) / real(sample.size()));
    }
}

/// Works on successive differences, which need no levels.
double Hindsight::share_of(const std::vector<Reading>& readings, double floor) const {
    std::vector<double> moves(readings.size() - 1);
    std::vector<double> own(moves.size());
    for (std::size_t t = 0; t < moves.size(); ++t) {
        moves[t] = runs_[readings[t + 1].turn].shift - runs_[readings[t].turn].shift;
        own[t] = readings[t + 1].value - readings[t].value - moves[t];
    }
    // Each run is in two differences, so each counts half.
    const double scale = std::numbers::sqrt2 * std::max(floor, clipped_rms(own));
    MachineShare share;
    for (std::size_t t = 0; t < moves.size(); ++t) {
        share.observe(moves[t], own[t] + moves[t], scale);
    }
    return share.value();
}

Hindsight::Fit Hindsight::fit(std::vector<Reading> readings, const Traits& traits) const {
    if (readings.empty()) {
        return {};
    }
    const std::size_t count = readings.size();
    SeriesPoints series{.values = std::vector<double>(count),
                        .inflations = std::vector<double>(count, 1),
                        .hazards = std::vector<double>(count),
                        .scale_floor = scale_floor(traits, readings.back().resolution),
                        .countable = traits.countable};
    Fit result{.machine = std::vector<double>(count)};
    std::size_t repeats = 0;
    for (std::size_t t = 1; t < count; ++t) {
        repeats += readings[t].value == readings[t - 1].value ? 1U : 0U;
    }
    // A series that mostly repeats its value exactly does not feel the machine, whatever its unit.
    const bool shares = traits.shares_machine && 2 * repeats < count;
    const auto offsets = shares ? offsets_of(readings, series.scale_floor) : result.machine;
    for (std::size_t t = 0; t < count; ++t) {
        readings[t].value -= offsets[t];
    }
    result.share = shares ? share_of(readings, series.scale_floor) : 0;
    for (std::size_t t = 0; t < count; ++t) {
        const auto& run = runs_[readings[t].turn];
        if (shares) {
            result.machine[t] = run.effect(result.share);
            series.inflations[t] = run.inflation;
        }
        series.values[t] = readings[t].value - result.machine[t];
        series.hazards[t] = hazards_[readings[t].turn];
    }
    result.changes = find_change_points(series, prior_);
    return result;
}

} // namespace regress::stats
