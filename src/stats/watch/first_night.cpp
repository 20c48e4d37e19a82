#include "stats/watch/first_night.h"

namespace regress::stats {
namespace {

constexpr double huge_z = 10;
constexpr double huge_size = 0.05;

// In recorded histories, about one value in 50,000 strays by a factor of 1.8 on a night that is otherwise calm.
constexpr double overwhelming_z = 20;
constexpr double overwhelming_size = 0.588;

// No timing is so noisy that a factor of five needs a second night, unless it has strayed far before.
constexpr double beyond_any_noise = 1.61;

// A machine's bad night seldom costs a quarter, and when it does it hits benchmarks unevenly.
constexpr double suite_size = 0.22;
constexpr double calm = 1.5;

// Spikes come in clusters of related benchmarks, so it takes this many, and three times the largest cluster seen.
constexpr std::size_t many = 8;
constexpr std::size_t record_factor = 3;

// Even the trial nearest the old level must lie this many standard deviations from it.
constexpr double confirming_z = 5;

// A kind of evidence is trusted while it has misled on fewer than one night in this many.
constexpr std::size_t nights_per_mistake = 100;

// A count is taken as exact once it has come out the same this many times.
constexpr std::size_t exact_repeats = 2;

double largest_residual(const Tracker& tracker, std::size_t end) {
    double largest = 0;
    for (auto i = tracker.noise_start(); i < end; ++i) {
        const auto& point = tracker.points()[i];
        largest = std::max(largest, std::abs(i < tracker.level_start() ? point.residual * point.inflation
                                                                       : point.value - tracker.level()));
    }
    return largest;
}

template <typename Member>
std::size_t count(std::span<const Excursion> excursions, Member flag) {
    return static_cast<std::size_t>(std::ranges::count_if(excursions, flag));
}

} // namespace

Excursion measure_excursion(const Tracker& tracker, double value, double inflation, const Reading& reading,
                            const BenchmarkTraits& traits) {
    const auto seen = tracker.points().size();
    Excursion excursion{.size = seen == 0 ? 0 : value - tracker.level()};
    const double size = std::abs(excursion.size);
    if (seen == 0 || size < traits.min_effect) {
        return excursion;
    }
    const double noise = tracker.scale() * inflation;
    excursion.huge = size > std::max(huge_z * noise, huge_size);
    excursion.confirmed = reading.trials > 1 && size - 2 * reading.trial_spread > confirming_z * noise;
    const double least = std::max(overwhelming_z * tracker.scale(), overwhelming_size);
    excursion.overwhelming = size > inflation * (traits.shares_machine ? std::min(least, beyond_any_noise) : least) &&
                             size > 2 * largest_residual(tracker, seen);
    // A rounded time that moves by one step may only have crossed a rounding boundary.
    const bool whole =
        traits.countable || (reading.resolution > 0 && size > 2.5 * reading.resolution && seen > 2 * exact_repeats);
    excursion.exact = whole && seen >= exact_repeats && largest_residual(tracker, seen) < traits.min_effect / 100;
    return excursion;
}

void FirstNightRule::note_passing(std::span<const Excursion> passed) {
    ++nights_;
    most_huge_ = std::max(most_huge_, count(passed, &Excursion::huge));
    confirmed_nights_ += count(passed, &Excursion::confirmed) > 0 ? 1U : 0U;
    overwhelming_nights_ += count(passed, &Excursion::overwhelming) > 0 ? 1U : 0U;
}

bool FirstNightRule::is_decisive(std::span<const Excursion> members) const {
    const auto trusted = [&](std::size_t mistakes) { return mistakes * nights_per_mistake <= nights_; };
    return count(members, &Excursion::exact) > 0 || is_crowd(members) ||
           (count(members, &Excursion::confirmed) > 0 && trusted(confirmed_nights_)) ||
           (count(members, &Excursion::overwhelming) > 0 && trusted(overwhelming_nights_));
}

bool FirstNightRule::is_crowd(std::span<const Excursion> members) const {
    return count(members, &Excursion::huge) >= std::max(many, record_factor * most_huge_);
}

bool FirstNightRule::is_decisive_for_suite(const Tracker& suite, double wildness) {
    const double size = std::abs(suite.points().back().value - suite.level());
    // Until the machine has been seen for a week, only a near doubling is beyond a bad night.
    const double least = suite.points().size() > 7 ? suite_size : overwhelming_size;
    return wildness < calm &&
           size > std::max({least, huge_z * suite.scale(), 2 * largest_residual(suite, suite.points().size() - 1)});
}

} // namespace regress::stats
