#include "bisect/outliers.h"

#include "stats/robust.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

// Where noise is known to have grown, the band is the start's own, outside which it has one run in eighty. Otherwise
// outliers must stand well clear of the end's other runs too.
constexpr double start_deviations = 2.5;
constexpr double clear_deviations = 4;

// With fewer ordinary runs, it is the level that has changed. With fewer odd ones, they are the machine's own spikes.
constexpr double least_ordinary = 0.25;
constexpr double least_odd = 0.12;

// The end must have so many times the start's share of outliers.
constexpr double least_ratio = 3;

/// The standard deviation that the nearest quarter of some values suggests.
double deviation_of_nearest(std::vector<double> values, double level) {
    constexpr double normal_quarter = 0.3186;
    std::ranges::for_each(values, [&](double& value) { value = std::abs(value - level); });
    std::ranges::sort(values);
    return values[values.size() / 4] / normal_quarter;
}

} // namespace

std::map<Key, Band> bands_of_outliers(const RangeState& state) {
    const auto& evidence = state.evidence;
    // A spell of the machine gives one streak of odd runs, and among many tests some have more by chance.
    const auto least_streaks = 2 + static_cast<std::size_t>(std::log10(stats::real(state.keys.size()) + 1));
    std::map<Key, Band> bands;
    for (std::size_t i = 0; i < state.keys.size() && evidence.sought != Sought::level; ++i) {
        const auto& test = evidence.tests[i];
        const auto [start, end] = test.values_at_ends(evidence.last);
        const double level = median(start);
        const double reach = std::max(
            test.least, evidence.sought == Sought::share
                            ? start_deviations * stats::mad(start, level)
                            : clear_deviations * std::max(stats::mad(start, level), deviation_of_nearest(end, level)));
        const auto is_odd = [&](double value) { return std::abs(value - level) > reach; };
        std::vector<double> ordinary;
        std::vector<double> distances;
        std::size_t streaks = 0;
        for (std::size_t run = 0; run < end.size(); ++run) {
            if (!is_odd(end[run])) {
                ordinary.push_back(end[run]);
            } else {
                distances.push_back(std::abs(end[run] - level));
                streaks += run == 0 || !is_odd(end[run - 1]) ? 1U : 0U;
            }
        }
        const double odd_at_start =
            static_cast<double>(std::ranges::count_if(start, is_odd)) / stats::real(start.size());
        const double ordinary_at_end = stats::real(ordinary.size()) / stats::real(end.size());
        // Runs that are struck by chance seldom come together, and a spell's do.
        const bool is_scattered = evidence.sought == Sought::share || 2 * streaks >= end.size() - ordinary.size();
        if (!test.is_share && is_scattered && end.size() >= runs_to_show_a_share && streaks >= least_streaks &&
            ordinary_at_end >= least_ordinary && 1 - ordinary_at_end >= least_odd &&
            std::abs(median(ordinary) - level) < reach / 2 && 1 - ordinary_at_end > least_ratio * odd_at_start) {
            // Halfway to the outliers, the fewest of the machine's own pass for them.
            const double edge = std::max(reach, median(distances) / 2);
            bands[state.keys[i]] = {state.scales[i].from(level - edge), state.scales[i].from(level + edge)};
        }
    }
    return bands;
}

} // namespace regress::bisect
