#include "stats/watch/joint_evidence.h"

namespace regress::stats {

double joint_evidence(const Cause& cause, const SuiteState& state, std::size_t tonight) {
    constexpr std::size_t memory = 80;
    constexpr std::size_t enough_members = 32;
    const auto first = tonight - std::min(tonight, memory);
    std::vector<double> sums(tonight + 1 - first);
    std::vector<double> weights(sums.size());
    std::vector<double> usual_weights(sums.size());
    for (const auto& member : std::span(cause.members).first(std::min(enough_members, cause.members.size()))) {
        const auto& tracker = state.benchmarks()[member.benchmark].tracker;
        const auto& onset = (*member.onsets)[cause.age];
        const double weight = std::min(square(onset.size / tracker.scale()), 100.0);
        for (auto i = tracker.index_of(first); i < tracker.points().size(); ++i) {
            const auto& point = tracker.points()[i];
            const double residual =
                i < tracker.level_start() ? point.residual * point.inflation : point.value - onset.before;
            sums[point.night - first] +=
                weight / square(point.inflation) * std::clamp(residual / onset.size, -1.5, 2.5);
            weights[point.night - first] += weight / square(point.inflation);
            usual_weights[point.night - first] += weight;
        }
    }
    // On this scale the step is 1.
    const NoisePrior prior{.scale = 1 / std::sqrt(std::ranges::max(usual_weights)),
                           .correlation = state.prior().correlation};
    Tracker joint(0);
    for (std::size_t i = 0; i < sums.size(); ++i) {
        if (weights[i] > 0) {
            joint.observe(first + i, sums[i] / weights[i], std::sqrt(usual_weights[i] / weights[i]), prior.scale / 2,
                          prior);
        }
    }
    joint.weigh(tonight, prior);
    return joint.onsets() == nullptr ? 0 : std::log((*joint.onsets())[cause.age].bayes);
}

} // namespace regress::stats
