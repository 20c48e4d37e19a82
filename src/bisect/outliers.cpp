#include "bisect/outliers.h"

#include "stats/robust.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

// With fewer ordinary runs, it is the level that has changed. With fewer odd ones, they are the machine's own spikes.
constexpr double least_ordinary = 0.25;
constexpr double least_odd = 0.12;

// The later side must have so many times the earlier one's share of outliers.
constexpr double least_ratio = 3;

/// The standard deviation that the nearest quarter of some values suggests.
double deviation_of_nearest(std::vector<double> values, double level) {
    constexpr double normal_quarter = 0.3186;
    std::ranges::for_each(values, [&](double& value) { value = std::abs(value - level); });
    std::ranges::sort(values);
    return values[values.size() / 4] / normal_quarter;
}

/// The later side's runs, divided by whether they lie within some reach of the earlier side's level.
struct Division {
    double level = 0;
    double reach = 0;
    std::vector<double> ordinary;
    std::vector<double> distances; ///< of the others
    std::size_t streaks = 0;       ///< of those
    double odd_before = 0;         ///< the share of the earlier side's runs beyond the reach

    Division(const SideValues& values, double usual_reach) : level(median(values[0])), reach(usual_reach) {
        const auto is_odd = [&](double value) { return std::abs(value - level) > reach; };
        bool was_odd = false;
        for (const double value : values[1]) {
            if (is_odd(value)) {
                distances.push_back(std::abs(value - level));
                streaks += was_odd ? 0 : 1;
            } else {
                ordinary.push_back(value);
            }
            was_odd = is_odd(value);
        }
        odd_before = static_cast<double>(std::ranges::count_if(values[0], is_odd)) / stats::real(values[0].size());
    }

    /// A spell of the machine gives one streak of odd runs, and among many tests some have more by chance.
    [[nodiscard]] std::optional<Band> band(std::size_t tests) const {
        const auto least_streaks = 2 + static_cast<std::size_t>(std::log10(stats::real(tests) + 1));
        const double odd = stats::real(distances.size()) / stats::real(distances.size() + ordinary.size());
        if (streaks < least_streaks || odd < least_odd || 1 - odd < least_ordinary || odd <= least_ratio * odd_before ||
            std::abs(median(ordinary) - level) >= reach / 2) {
            return std::nullopt;
        }
        // Halfway to the outliers, the fewest of the machine's own pass for them.
        const double edge = std::max(reach, median(distances) / 2);
        return Band{level - edge, level + edge};
    }
};

/// Where noise is known to have grown, the band is the start's own, outside which it has one run in eighty.
std::optional<Band> band_of_start(const SideValues& values, double least, std::size_t tests) {
    constexpr double deviations = 2.5;
    return Division(values, std::max(least, deviations * stats::mad(values[0], median(values[0])))).band(tests);
}

} // namespace

std::optional<Band> band_of_outliers(const SideValues& values, double least, std::size_t tests) {
    constexpr double deviations = 4;
    if (values[0].empty() || values[1].empty()) {
        return std::nullopt;
    }
    const double level = median(values[0]);
    const double noise = std::max(stats::mad(values[0], level), deviation_of_nearest(values[1], level));
    const Division division(values, std::max(least, deviations * noise));
    // Runs that are struck by chance seldom come together, and a spell's do.
    return 2 * division.streaks >= division.distances.size() ? division.band(tests) : std::nullopt;
}

std::map<Key, Band> bands_of_outliers(const RangeState& state) {
    const auto& evidence = state.evidence;
    const auto find = evidence.sought == Sought::share ? band_of_start : band_of_outliers;
    std::map<Key, Band> bands;
    for (std::size_t i = 0; i < state.keys.size() && evidence.sought != Sought::level; ++i) {
        const auto& test = evidence.tests[i];
        const auto ends = test.values_at_ends(evidence.last);
        if (test.is_share || ends[1].size() < runs_to_show_a_share) {
            continue;
        }
        if (const auto band = find(ends, test.least, state.keys.size())) {
            bands[state.keys[i]] = {state.scales[i].from(band->low), state.scales[i].from(band->high)};
        }
    }
    return bands;
}

} // namespace regress::bisect
