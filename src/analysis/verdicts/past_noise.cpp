#include "analysis/verdicts/past_noise.h"

#include "analysis/levels/machine_levels.h"
#include "stats/robust.h"

namespace regress::analysis {

bool is_known(const PastNoises& noises, Key key) {
    constexpr std::size_t least_history = 5;
    const auto found = noises.find(key);
    return found != noises.end() && found->second.results >= least_history;
}

std::vector<double> recent_residuals(const Segmentation& series) {
    std::vector<double> residuals;
    for (auto i = ResultIndex(series.results.size()).back(recent_results); i < series.results.size(); ++i) {
        residuals.push_back(series.values[i] - series.level_at(i).value);
    }
    return residuals;
}

PastNoise past_noise_of(const Segmentation& series) {
    if (series.results.empty()) {
        return {};
    }
    const double level = series.levels.back().value;
    PastNoise noise{.on_scale = series.noise,
                    .in_unit = std::abs(series.scale.from(level + series.noise) - series.scale.from(level)),
                    .is_logarithmic = series.scale.is_logarithmic(),
                    .results = series.results.size()};
    const auto residuals = recent_residuals(series);
    const auto first = series.results.size() - residuals.size();
    for (std::size_t i = 0; i + 1 < residuals.size(); ++i) {
        noise.worst_spike = std::max(noise.worst_spike, series.is_outlier[first + i] ? residuals[i] : 0);
    }
    noise.shared = noise.with_spikes = std::max(series.noise, std::sqrt(stats::variance(residuals)));
    return noise;
}

PastNoises past_noises_in(const History& history, const config::Settings& settings) {
    PastNoises noises;
    const Timeline timeline(history.runs);
    for (const auto& machine : split_by_machine(history, settings)) {
        const MachineLevels levels(machine, timeline);
        for (std::size_t b = 0; b < machine.size(); ++b) {
            auto series = levels.of(b);
            const auto offsets = std::span(series.offsets).last(std::min(series.offsets.size(), recent_results));
            series.noise = std::sqrt(stats::square(series.noise) + stats::variance(offsets));
            noises[machine.series(b).key] = past_noise_of(series);
        }
    }
    return noises;
}

} // namespace regress::analysis
