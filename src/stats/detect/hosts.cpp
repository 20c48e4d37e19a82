// Hosts that the runs name. Unlike a kind, a host needs no telling apart, so it has its offsets from its first visit
// on.
#include "stats/detect/stages.h"

#include "stats/levels/offsets.h"
#include "support/parallel.h"

#include <map>

namespace regress::stats {
namespace {

bool has_come_back(const State& state) {
    const auto runs = std::span(state.recent_runs);
    const auto host = runs.back().recorded.host;
    const auto is_same = [&](const MachineRun& run) { return run.recorded.host == host; };
    return runs.size() > 2 && !is_same(runs[runs.size() - 2]) &&
           std::ranges::any_of(runs.first(runs.size() - 2), is_same);
}

/// Takes out of a series' recent points what their hosts still add. Gives that of each host's newest point.
std::map<std::uint32_t, double> correct(const State& state, SeriesState& series) {
    auto& tracker = series.tracker;
    const auto first = tracker.index_of(state.first_recent());
    std::vector<double> values;
    std::vector<Host> hosts;
    for (auto i = first; i < tracker.points().size(); ++i) {
        values.push_back(tracker.points()[i].value);
        hosts.push_back({.name = state.recent_runs[tracker.turn_of(i) - state.first_recent()].recorded.host});
    }
    const auto offsets = host_offsets(values, hosts, tracker.floor());
    if (offsets.empty()) {
        return {};
    }
    std::map<std::uint32_t, double> newest;
    std::size_t next = 0;
    tracker.amend(
        [&](Turn turn, Tracker::Point& point) {
            if (turn >= state.first_recent()) {
                point.value -= static_cast<float>(offsets[next]);
                newest[hosts[next].name] = offsets[next];
                ++next;
            }
        },
        prior_of(state, series));
    tracker.join_levels(prior_of(state, series));
    // A shift that was only a host's is no experience of how long shifts last.
    std::erase_if(series.shifts, [&](const Shift& shift) {
        return shift.has_level && tracker.level_at(shift.place.start) == tracker.level_at(shift.place.end);
    });
    return newest;
}

} // namespace

const NamedHost& host_named(State& state, std::uint32_t name) {
    const auto known = std::ranges::find(state.hosts, name, &NamedHost::name);
    if (known != state.hosts.end()) {
        return *known;
    }
    std::erase_if(state.hosts, [&](const NamedHost& host) {
        return std::ranges::none_of(state.recent_runs,
                                    [&](const MachineRun& run) { return run.recorded.host == host.name; });
    });
    auto& host = state.hosts.emplace_back();
    host.name = name;
    return host;
}

void review_hosts(State& state) {
    if (!has_come_back(state)) {
        return;
    }
    const auto host_of = [&](std::uint32_t name) { return std::ranges::find(state.hosts, name, &NamedHost::name); };
    for (const auto& [name, offset] : correct(state, state.machine)) {
        host_of(name)->shift += offset;
    }
    std::vector<std::map<std::uint32_t, double>> found(state.benchmarks.size());
    parallel_for(found.size(), 128, [&](std::size_t b) {
        if (state.benchmarks[b].feels_machine) {
            found[b] = correct(state, state.benchmarks[b]);
        }
    });
    for (std::size_t b = 0; b < found.size(); ++b) {
        for (const auto& [name, offset] : found[b]) {
            auto& offsets = host_of(name)->offsets;
            offsets.resize(found.size());
            offsets[b] += static_cast<float>(offset);
        }
    }
}

} // namespace regress::stats
