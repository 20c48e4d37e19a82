#include "analysis/verdicts/past_noise.h"

#include "analysis/levels/machine_levels.h"

namespace regress::analysis {

PastNoise past_noise_of(const Segmentation& series) {
    if (series.results.empty()) {
        return {};
    }
    const double level = series.levels.back().value;
    return {.on_scale = series.noise,
            .in_unit = std::abs(series.scale.from(level + series.noise) - series.scale.from(level)),
            .is_logarithmic = series.scale.is_logarithmic(),
            .results = series.results.size()};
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
