#include "stats/iterations.h"

#include "stats/robust.h"
#include "stats/sign_split.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace regress::stats {
namespace {

constexpr std::size_t shortest_trial = 8;

// An iteration counts toward the warm-up beyond this many standard deviations, and no further than the clip, so
// that one hiccup cannot outweigh the steady iterations before it.
constexpr double allowance = 1.5;
constexpr double clip = 4;

// One clipped iteration is just enough; steady noise seldom adds up to this.
constexpr double least_evidence = 2;

// A long start at a level that this share of the later iterations come back to is a second mode, and no warm-up.
// Cutting it would move the median by the luck of the order.
constexpr std::size_t shortest_mode = 4;
constexpr double mode_share = 0.1;

double median_of(std::span<const double> values) {
    return median({values.begin(), values.end()});
}

struct Warmup {
    std::size_t length = 0;
    double spread = 0;
};

Warmup find_warmup(std::span<const double> iterations) {
    const auto tail = iterations.size() < shortest_trial ? iterations : iterations.subspan(iterations.size() / 2);
    const double centre = median_of(tail);
    Warmup warmup{.spread = mad(tail, centre)};
    if (iterations.size() < shortest_trial) {
        return warmup;
    }
    // A coarse timer can make the spread 0.
    const double scale = std::max({warmup.spread, 1e-3 * std::abs(centre), 1e-300});
    const double inverse = (iterations.front() < centre ? -1 : 1) / scale;
    double sum = 0;
    double best = least_evidence;
    std::size_t brief = 0; // the best of the lengths too short for a mode
    for (std::size_t i = 0; i < iterations.size() / 2 && sum > -2 * clip; ++i) {
        sum += std::min(std::max((iterations[i] - centre) * inverse, -clip), clip) - allowance;
        if (sum > best) {
            best = sum;
            warmup.length = i + 1;
            brief = warmup.length < shortest_mode ? warmup.length : brief;
        }
    }
    if (warmup.length >= shortest_mode) {
        const double halfway = (median_of(iterations.first(warmup.length)) + centre) / 2;
        const auto returns = std::ranges::count_if(tail, [&](double value) { return (value - halfway) * inverse > 0; });
        warmup.length = static_cast<double>(returns) >= mode_share * real(tail.size()) ? brief : warmup.length;
    }
    return warmup;
}

} // namespace

SteadyState steady_state(std::span<const double> iterations) {
    const auto warmup = find_warmup(iterations);
    const auto steady = iterations.subspan(warmup.length);
    SteadyState state{warmup.length, median_of(steady), warmup.spread, warmup.spread};
    if (steady.size() >= shortest_trial) {
        std::array<double, 4> means{};
        const auto size = steady.size() / means.size();
        const double low = state.centre - 3 * state.spread;
        const double high = state.centre + 3 * state.spread;
        for (std::size_t i = 0; i < size; ++i) {
            for (std::size_t part = 0; part < means.size(); ++part) {
                means[part] += std::min(std::max(steady[part * size + i], low), high);
            }
        }
        state.wander = std::sqrt(variance(means)) / real(size);
    }
    return state;
}

std::optional<LateShift> late_shift(std::span<const double> iterations, std::size_t warmup) {
    constexpr std::size_t shortest_side = 5;
    constexpr double least_z = 4;
    constexpr double least_change = 0.02;
    const auto steady = iterations.subspan(std::min(warmup, iterations.size()));
    const std::size_t count = steady.size();
    if (count < 4 * shortest_side) {
        return std::nullopt;
    }
    // Signs about the midpoint of the outer deciles' range also see a shift that takes up only a short part.
    const std::vector<double> copy(steady.begin(), steady.end());
    const double middle = (quantile(copy, 0.1) + quantile(copy, 0.9)) / 2;
    const auto place = sign_split(steady, middle, shortest_side, least_z).value_or(0);
    if (place == 0) {
        return std::nullopt;
    }
    const double before = median_of(steady.first(place));
    const double after = median_of(steady.subspan(place));
    const double spread = std::max(mad(steady.first(place), before), mad(steady.subspan(place), after));
    if (before <= 0 || std::abs(after - before) < std::max(2 * spread, least_change * before)) {
        return std::nullopt;
    }
    return LateShift{warmup + place, after / before - 1};
}

} // namespace regress::stats
