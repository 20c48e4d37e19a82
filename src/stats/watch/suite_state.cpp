#include "stats/watch/suite_state.h"

#include "support/parallel.h"

#include <utility>

namespace regress::stats {
namespace {

// Enough benchmarks to learn a suite's noise shape from.
constexpr std::size_t prior_sample = 400;
constexpr double generic_weight = 500;

// A whole machine seldom repeats itself from night to night more closely than this.
constexpr double machine_floor = 0.002;
constexpr double machine_first_guess = 0.02;

// Threads pay only for at least this many benchmarks each.
constexpr std::size_t grain = 64;

double smallest_effect(const Suite& suite) {
    return suite.benchmarks.empty() ? 0
                                    : std::ranges::min(suite.benchmarks, {}, &BenchmarkTraits::min_effect).min_effect;
}

} // namespace

SuiteState::SuiteState(const Suite& suite)
    : suite_(suite), nights_(suite.nights),
      machine_(smallest_effect(suite)), machine_prior_{.scale = machine_first_guess} {
    benchmarks_.reserve(suite.benchmarks.size());
    for (const auto& traits : suite.benchmarks) {
        benchmarks_.push_back({.tracker = Tracker(traits.min_effect), .traits = traits});
    }
}

void SuiteState::load(std::size_t first_night) {
    // A fleet is loaded a stretch of nights at a time, about 150 MB of them.
    constexpr std::size_t most_readings = 7'500'000;
    loaded_ = std::min(nights_.size(), first_night + 1 + most_readings / std::max<std::size_t>(1, benchmarks_.size()));
    for (auto night = first_night; night < loaded_; ++night) {
        nights_[night].reserve(benchmarks_.size());
    }
    constexpr std::size_t batch = 32 * grain;
    std::vector<std::vector<Reading>> readings;
    for (std::size_t first = 0; first < benchmarks_.size(); first += batch) {
        readings.resize(std::min(batch, benchmarks_.size() - first));
        parallel_for(readings.size(), grain, [&](std::size_t i) { readings[i] = suite_.readings(first + i); });
        for (std::size_t i = 0; i < readings.size(); ++i) {
            const double origin = readings[i].empty() ? 0 : readings[i].front().value;
            benchmarks_[first + i].origin = origin;
            benchmarks_[first + i].tracker.reserve(readings[i].size());
            const auto from = std::ranges::lower_bound(readings[i], first_night, {}, &Reading::night);
            for (const auto& reading :
                 std::span(from, std::ranges::lower_bound(readings[i], loaded_, {}, &Reading::night))) {
                nights_[reading.night].push_back(
                    {static_cast<std::uint32_t>(first + i), static_cast<float>(reading.value - origin),
                     static_cast<float>(reading.error), static_cast<float>(reading.resolution),
                     reading.trials > 1 ? static_cast<float>(reading.trial_spread) : -1});
            }
        }
    }
}

double SuiteState::absolute(std::size_t benchmark, double value) const {
    const auto& one = benchmarks_[benchmark];
    return one.origin + value + (one.feels_machine ? machine_.level() : 0);
}

MachineNight SuiteState::fit_machine(std::span<const Packed> readings) {
    std::vector<MachineReading> seen;
    seen.reserve(readings.size());
    for (const auto& reading : readings) {
        auto& one = benchmarks_[reading.benchmark];
        const auto count = one.tracker.points().size();
        one.repeats += count > 0 && reading.value == one.last_value ? 1U : 0U;
        one.last_value = reading.value;
        // Settled in the first nights, and for good: a change of mind would look like a step.
        if (count == 0) {
            ++active_;
            one.feels_machine = one.traits.shares_machine;
        } else if (count == 2 && one.repeats == 2 && std::abs(machine_.level()) < one.traits.min_effect) {
            one.feels_machine = false;
        }
        if (one.feels_machine && count > 0) {
            seen.push_back(
                {reading.value - one.tracker.level() - machine_.level(), one.tracker.scale(), one.share.value()});
        }
    }
    return fit_machine_night(seen);
}

/// Gives the benchmark's previous excursion if tonight shows that it did not last.
std::optional<Excursion> SuiteState::take(const Packed& packed, std::size_t night, const MachineNight& effect,
                                          double offset) {
    auto& one = benchmarks_[packed.benchmark];
    auto& tracker = one.tracker;
    const bool first = tracker.points().empty();
    const double value = packed.value - (one.feels_machine ? offset + effect.effect(one.share.value()) : 0);

    // A trial whose own iterations are far more scattered than usual is trusted less.
    double inflation = one.feels_machine ? effect.wildness : 1;
    if (const double excess = square(packed.error) - square(2 * one.usual_error); !first && excess > 0) {
        inflation = std::sqrt(square(inflation) + excess / square(tracker.scale()));
    }
    one.usual_error += (packed.error - one.usual_error) / real(std::min<std::size_t>(tracker.points().size() + 1, 16));

    const Reading reading{.resolution = packed.resolution,
                          .trial_spread = packed.trial_spread,
                          .trials = packed.trial_spread < 0 ? 1U : 2U};
    const auto previous =
        std::exchange(one.excursion, measure_excursion(tracker, value, inflation, reading, one.traits));
    const bool notable = previous.huge || previous.confirmed;
    const bool passed = notable && (value - tracker.points().back().value) / previous.size < -0.5;

    // A move of the whole suite that is still standing may be a commit's, and says nothing about shares.
    const auto* standing = machine_.onsets();
    const bool machine_is_calm = standing == nullptr || (*standing)[0].bayes < 10;
    if (one.feels_machine && !first && machine_is_calm && tracker.onsets() == nullptr) {
        const double caution = std::sqrt(1 + 6 / (real(tracker.noise_count()) + 2));
        one.share.observe(effect.tilt, packed.value - tracker.level() - offset - (effect.shift - effect.tilt),
                          tracker.scale() * inflation * caution);
    }
    // The noise between nights cannot be less than what the iterations leave open.
    tracker.observe(night, value, inflation, std::max(scale_floor(one.traits, packed.resolution), one.usual_error / 2),
                    prior_);
    return passed ? std::optional(previous) : std::nullopt;
}

void SuiteState::update_prior() {
    std::vector<double> residuals;
    std::vector<double> scales;
    std::vector<CorrelationPrior::Estimate> rhos;
    std::vector<double> own;
    for (std::size_t b = 0, eligible = 0; b < benchmarks_.size(); ++b) {
        const auto& tracker = benchmarks_[b].tracker;
        if (!benchmarks_[b].feels_machine || tracker.noise_count() == 0 ||
            eligible++ % (1 + active_ / prior_sample) != 0) {
            continue;
        }
        scales.push_back(tracker.scale());
        own.clear();
        const auto end = tracker.points().size() - std::min(tracker.points().size(), 3 * settling_nights);
        for (auto i = end - std::min(end, tracker.noise_count()); i < end; ++i) {
            own.push_back(tracker.points()[i].residual / tracker.scale());
        }
        if (own.size() >= onset_window) {
            residuals.insert(residuals.end(), own.begin(), own.end());
            rhos.push_back({lag_one_correlation(own, 1), own.size()});
        }
    }
    if (scales.size() >= least_for_machine) {
        prior_.scale = quantile(scales, 0.75);
    }
    // In a larger suite each benchmark needs more evidence to matter: z squared grows with the logarithm of the size.
    constexpr double large_suite = 2000;
    prior_.ordinary_z =
        std::sqrt(square(NoisePrior{}.ordinary_z) + std::max(0.0, std::log(real(active_ + 1) / large_suite)));
    prior_.correlation = CorrelationPrior::learn(rhos);
    prior_.shape = NoiseDensity::generic().updated(residuals, generic_weight);
}

void SuiteState::advance(std::size_t night) {
    if (night == loaded_) {
        load(night);
    }
    const auto readings = std::move(nights_[night]);

    const auto effect = fit_machine(readings);
    const double offset = machine_.level();
    wildness_ = effect.wildness;

    struct Findings {
        std::vector<Excursion> passed;
        std::vector<Notable> notable;
    };
    std::vector<Findings> shares((readings.size() + grain - 1) / grain);
    parallel_for(shares.size(), 1, [&](std::size_t share) {
        constexpr std::size_t ahead = 3; // about as long as memory takes to answer
        const auto own = std::span(readings).subspan(share * grain, std::min(grain, readings.size() - share * grain));
        for (std::size_t i = 0; i < own.size(); ++i) {
            benchmarks_[own[std::min(i + ahead, own.size() - 1)].benchmark].tracker.prefetch();
            const auto& reading = own[i];
            if (const auto excursion = take(reading, night, effect, offset)) {
                shares[share].passed.push_back(*excursion);
            }
            auto& tracker = benchmarks_[reading.benchmark].tracker;
            tracker.weigh(night, prior_);
            if (tracker.onsets() != nullptr) {
                shares[share].notable.push_back(make_notable(reading.benchmark, *tracker.onsets()));
            }
        }
    });
    std::vector<Excursion> passed;
    notable_.clear();
    for (const auto& share : shares) {
        passed.insert(passed.end(), share.passed.begin(), share.passed.end());
        notable_.insert(notable_.end(), share.notable.begin(), share.notable.end());
    }
    first_night_.note_passing(passed);

    machine_.observe(night, offset + effect.shift, effect.wildness, machine_floor, machine_prior_);
    machine_.weigh(night, machine_prior_);
    if (night >= next_prior_) {
        update_prior();
        next_prior_ = night + 1 + std::min<std::size_t>(night / 4, 15);
    }
}

} // namespace regress::stats
