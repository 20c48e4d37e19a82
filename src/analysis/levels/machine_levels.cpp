#include "analysis/levels/machine_levels.h"

namespace regress::analysis {

MachineLevels::MachineLevels(const Machine& machine, const Timeline& timeline)
    : machine_(machine), suite_(machine.suite()), hindsight_(suite_), origins_{timeline} {
    const auto& hosts = hindsight_.hosts();
    if (std::ranges::adjacent_find(hosts, std::not_equal_to{}, &stats::Host::kind) != hosts.end()) {
        origins_.kind_of = [this](RunIndex run) { return hindsight_.hosts()[machine_.turn_of(run)].kind; };
    }
}

Segmentation MachineLevels::of(std::size_t benchmark, RunIndex last) const {
    auto readings = machine_.readings(benchmark);
    std::erase_if(readings, [&](const stats::Reading& reading) { return machine_.runs()[reading.turn] > last; });
    const auto run_at = [&](std::size_t reading) { return machine_.runs()[readings[reading].turn]; };
    std::vector<Proposal> proposals;
    for (const auto& point : hindsight_.fit(readings, suite_.benchmarks[benchmark]).changes.changes) {
        proposals.push_back({.kind = static_cast<Kind>(point.kind),
                             .start_run = run_at(point.range.first - 1),
                             .onset_run = run_at(point.index),
                             .end_run = run_at(point.range.last),
                             .expected = point.after - point.before,
                             .probability = point.probability});
    }
    const auto& [key, points] = machine_.series(benchmark);
    const std::span wanted(points.begin(), std::ranges::upper_bound(points, last, {}, &Point::run));
    return segment(key, wanted, origins_, proposals, machine_.policy(benchmark));
}

double MachineLevels::shared_noise(std::size_t benchmark) const {
    const auto effects = hindsight_.fit(machine_.readings(benchmark), suite_.benchmarks[benchmark]).machine;
    return stats::clipped_rms(std::span(effects).last(std::min(effects.size(), recent_results)));
}

} // namespace regress::analysis
