#include "stats/hindsight.h"

#include "support/parallel.h"

#include <numbers>

namespace regress::stats {
namespace {

// Enough benchmarks to pin down a night's median to a tenth of one benchmark's noise.
constexpr std::size_t sample_size = 256;

// A running median over this many nights on each side follows steps and ignores a bad week's worth of spikes.
constexpr std::size_t half_window = 7;

// The generic noise shape counts as this many of the suite's residuals.
constexpr double generic_weight = 500;

/// The median of the calm nights around each point, so that a stretch on other hardware does not bend it.
std::vector<double> running_median(const std::vector<Reading>& readings, const std::vector<bool>& calm) {
    std::vector<double> kept;
    std::vector<std::size_t> places;
    const bool any_calm = std::ranges::any_of(readings, [&](const Reading& reading) { return calm[reading.night]; });
    for (const auto& reading : readings) {
        places.push_back(kept.size());
        if (calm[reading.night] || !any_calm) {
            kept.push_back(reading.value);
        }
    }
    std::vector<double> levels;
    for (const std::size_t place : places) {
        const auto first = place - std::min(place, half_window);
        const auto window = std::span(kept).subspan(first, std::min(kept.size(), place + half_window + 1) - first);
        levels.push_back(median({window.begin(), window.end()}));
    }
    return levels;
}

/// Which nights resemble those around them, judged without any level: on another model of CPU, the benchmarks
/// move by very different amounts. A night after a lasting change still resembles the half that follow it.
std::vector<bool> calm_nights(const std::vector<std::vector<double>>& by_night) {
    constexpr std::size_t neighbours = 24;
    constexpr double wild = 2;
    std::vector<double> distances(by_night.size());
    parallel_for(by_night.size(), 32, [&](std::size_t night) {
        std::vector<double> spreads;
        std::vector<double> moves;
        for (auto other = night - std::min(night, neighbours);
             other < std::min(by_night.size(), night + neighbours + 1); ++other) {
            moves.resize(by_night[night].size());
            std::ranges::transform(by_night[night], by_night[other], moves.begin(), std::minus{});
            std::erase_if(moves, [](double move) { return std::isnan(move); });
            if (other != night && moves.size() >= least_for_machine) {
                spreads.push_back(mad(moves, median(moves)));
            }
        }
        distances[night] = quantile(spreads, 0.4);
    });
    const double limit = wild * median(distances);
    std::vector<bool> calm(distances.size());
    for (std::size_t night = 0; night < calm.size(); ++night) {
        calm[night] = distances[night] <= limit;
    }
    return calm;
}

} // namespace

struct Hindsight::Sampled {
    BenchmarkTraits traits;
    std::vector<Reading> readings;
    std::vector<double> levels;
    double scale = 0;
    double share = 1;
};

Hindsight::Hindsight(const Suite& suite) : nights_(suite.nights), hazards_(suite.nights, usual_hazard) {
    std::vector<std::size_t> sharing;
    for (std::size_t b = 0; b < suite.benchmarks.size(); ++b) {
        if (suite.benchmarks[b].shares_machine) {
            sharing.push_back(b);
        }
    }
    if (sharing.size() < least_for_machine) {
        return;
    }
    std::vector<Sampled> sample(std::min(sharing.size(), sample_size));
    // A few dozen benchmarks are enough to tell a wild night.
    const std::size_t stride = 1 + sample.size() / 64;
    std::vector by_night(suite.nights,
                         std::vector(sample.size() / stride + 1, std::numeric_limits<double>::quiet_NaN()));
    for (std::size_t i = 0; i < sample.size(); ++i) {
        const auto b = sharing[i * sharing.size() / sample.size()];
        sample[i] = {.traits = suite.benchmarks[b], .readings = suite.readings(b)};
        for (const auto& reading : sample[i].readings) {
            by_night[reading.night][i / stride] = i % stride == 0 ? reading.value : by_night[reading.night][i / stride];
        }
    }
    const auto calm = calm_nights(by_night);
    parallel_for(sample.size(), 8, [&](std::size_t i) {
        auto& one = sample[i];
        one.levels = running_median(one.readings, calm);
        std::vector<double> residuals(one.levels.size());
        for (std::size_t t = 0; t < residuals.size(); ++t) {
            residuals[t] = one.readings[t].value - one.levels[t];
        }
        one.scale = std::max(mad(residuals, 0),
                             scale_floor(one.traits, one.readings.empty() ? 0 : one.readings.back().resolution));
    });
    learn_machine(sample);
    learn_changes(sample);
    learn_machine(sample);
}

void Hindsight::learn_machine(const std::vector<Sampled>& sample) {
    std::vector<std::vector<MachineReading>> by_night(nights_.size());
    for (const auto& one : sample) {
        for (std::size_t t = 0; t < one.readings.size(); ++t) {
            by_night[one.readings[t].night].push_back({one.readings[t].value - one.levels[t], one.scale, one.share});
        }
    }
    parallel_for(nights_.size(), 32, [&](std::size_t night) { nights_[night] = fit_machine_night(by_night[night]); });
}

void Hindsight::learn_changes(std::vector<Sampled>& sample) {
    std::vector<Fit> fits(sample.size());
    parallel_for(sample.size(), 8, [&](std::size_t i) { fits[i] = fit(sample[i].readings, sample[i].traits); });
    std::vector<double> residuals;
    std::vector<double> changed(nights_.size());
    for (std::size_t i = 0; i < sample.size(); ++i) {
        auto& one = sample[i];
        auto& segmentation = fits[i].segmentation;
        one.levels = std::move(segmentation.levels);
        one.scale = segmentation.scale;
        one.share = fits[i].share;
        for (std::size_t t = 0; t < one.readings.size(); ++t) {
            const auto& reading = one.readings[t];
            residuals.push_back((reading.value - fits[i].machine[t] - one.levels[t]) /
                                (one.scale * nights_[reading.night].wildness));
        }
        for (const auto& change : segmentation.changes) {
            changed[one.readings[change.index].night] += 1;
        }
    }
    noise_ = noise_.updated(residuals, generic_weight);
    // Counts within three standard deviations of chance, a benchmark's own change among them, add nothing.
    const double by_chance = usual_hazard * real(sample.size());
    for (std::size_t night = 0; night < changed.size(); ++night) {
        const double excess = changed[night] - 1 - by_chance - 3 * std::sqrt(by_chance);
        hazards_[night] = std::min(0.5, usual_hazard + std::max(0.0, excess) / real(sample.size()));
    }
}

/// Works on successive differences, which need no levels.
double Hindsight::share_of(const std::vector<Reading>& readings, double floor) const {
    std::vector<double> moves(readings.size() - 1);
    std::vector<double> own(moves.size());
    for (std::size_t t = 0; t < moves.size(); ++t) {
        moves[t] = nights_[readings[t + 1].night].shift - nights_[readings[t].night].shift;
        own[t] = readings[t + 1].value - readings[t].value - moves[t];
    }
    // Each night is in two differences, so each counts half.
    const double scale = std::numbers::sqrt2 * std::max(floor, clipped_rms(own));
    MachineShare share;
    for (std::size_t t = 0; t < moves.size(); ++t) {
        share.observe(moves[t], own[t] + moves[t], scale);
    }
    return share.value();
}

Hindsight::Fit Hindsight::fit(const std::vector<Reading>& readings, const BenchmarkTraits& traits) const {
    if (readings.empty()) {
        return {};
    }
    const std::size_t count = readings.size();
    SeriesPoints series{.values = std::vector<double>(count),
                        .inflations = std::vector<double>(count, 1),
                        .hazards = std::vector<double>(count),
                        .scale_floor = scale_floor(traits, readings.back().resolution),
                        .min_effect = traits.min_effect};
    Fit result{.machine = std::vector<double>(count)};
    std::size_t repeats = 0;
    for (std::size_t t = 1; t < count; ++t) {
        repeats += readings[t].value == readings[t - 1].value ? 1U : 0U;
    }
    // A series that mostly repeats its value exactly does not feel the machine, whatever its unit.
    const bool shares = traits.shares_machine && 2 * repeats < count;
    result.share = shares ? share_of(readings, series.scale_floor) : 0;
    for (std::size_t t = 0; t < count; ++t) {
        const auto& night = nights_[readings[t].night];
        if (shares) {
            result.machine[t] = night.effect(result.share);
            series.inflations[t] = night.wildness;
        }
        series.values[t] = readings[t].value - result.machine[t];
        series.hazards[t] = hazards_[readings[t].night];
    }
    result.segmentation = find_change_points(series, noise_);
    return result;
}

} // namespace regress::stats
