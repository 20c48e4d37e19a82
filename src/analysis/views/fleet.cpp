#include "analysis/views/fleet.h"

#include "analysis/levels/samples.h"

#include <cmath>

namespace regress::analysis {
namespace {

// A signal's worst benchmarks speak for it.
constexpr std::size_t episodes_asked = 5;

/// Nothing if the series has no results on one side. It is unchanged if it shows no move of its own, and
/// cannot have made half of the signal's.
std::optional<MachineOutcome> outcome_of(Key key, const Episode& episode, const SignalView& signal, RunIndex last,
                                         const Results& results, const Timeline& timeline) {
    const config::Policy policy{.better = better_of(*key)};
    const auto crossing = crossing_of(key, signal.start_run, signal.end_run, last, results, {timeline}, policy);
    if (!crossing) {
        return std::nullopt;
    }
    const double size = size_of(crossing->move);
    const bool is_unchanged = crossing->fewest_results >= stats::least_level &&
                              size < std::max(policy.min_effect, 3 * crossing->error) &&
                              size + 2 * crossing->error < episode.move_size() / 2;
    return MachineOutcome{machine_of(*key), is_unchanged ? Showing::unchanged : Showing::unclear,
                          crossing->move.change};
}

} // namespace

void add_machines(Listing& listing, const Results& results, const Timeline& timeline) {
    std::multimap<std::string, Key> namesakes;
    for (auto& signal : listing.signals) {
        if (!signal.is_open || !signal.certain || signal.kind != Kind::step || signal.machines.empty()) {
            continue;
        }
        for (const auto* key : namesakes.empty() ? std::span(listing.keys) : std::span<Key>()) {
            namesakes.emplace(workload_of(*key), key);
        }
        std::map<std::string, MachineOutcome> others;
        for (const auto& episode : std::span(signal.episodes).first(std::min(episodes_asked, signal.episodes.size()))) {
            for (auto [at, end] = namesakes.equal_range(workload_of(*episode.key)); at != end; ++at) {
                const auto* key = at->second;
                if (std::ranges::count(signal.machines, machine_of(*key), &MachineOutcome::name) > 0 ||
                    key->unit != episode.key->unit) {
                    continue;
                }
                if (const auto outcome =
                        outcome_of(key, episode, signal, RunIndex(listing.runs.size()) - 1, results, timeline)) {
                    auto& known = others.try_emplace(outcome->name, *outcome).first->second;
                    known =
                        known.showing == Showing::unchanged && outcome->showing == Showing::unclear ? *outcome : known;
                }
            }
        }
        std::ranges::transform(others, std::back_inserter(signal.machines),
                               [](const auto& entry) { return entry.second; });
    }
}

} // namespace regress::analysis
