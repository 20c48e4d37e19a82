#include "analysis/views/fleet.h"

#include "model/meaning.h"

#include <cmath>

namespace regress::analysis {
namespace {

// A signal's worst benchmarks speak for it, and this many results on each side for a machine.
constexpr std::size_t episodes_asked = 5;
constexpr std::size_t most_results = 12;
constexpr std::size_t least_per_side = 3;

// The default `min_effect`.
constexpr double least_move = 0.01;

/// Nothing if the series has no results on one side. It is unchanged if it shows no move of its own, and
/// cannot have made half of the signal's.
std::optional<MachineOutcome> outcome_of(Key key, const Episode& episode, const ListedSignal& signal,
                                         std::size_t last_run, const Results& results, const Timeline& timeline) {
    auto after = results(key, signal.end_run, last_run, SIZE_MAX);
    std::erase_if(after, [&](const Point& point) {
        return timeline.commit_place(point.run) < timeline.commit_place(signal.end_run);
    });
    after.resize(std::min(after.size(), most_results));
    auto before = after.empty() ? after : results(key, 0, signal.start_run, most_results);
    if (before.empty()) {
        return std::nullopt;
    }
    const bool is_enough = std::min(before.size(), after.size()) >= least_per_side;
    // An earlier change among a dozen results would pass for noise, so the nearer half is asked too.
    Episode near{key};
    const auto nearer = std::span(before).last(std::min(before.size(), most_results / 2));
    measure(near, {std::vector(nearer.begin(), nearer.end()), after}, Better::lower);
    Episode own{key};
    measure(own, {std::move(before), std::move(after)}, known_direction(*key).value_or(key->better));
    const auto is_still = [&](const Episode& one) { return one.move_size() < std::max(least_move, 3 * one.error); };
    const bool is_unchanged =
        is_enough && is_still(own) && is_still(near) && own.move_size() + 2 * own.error < episode.move_size() / 2;
    return MachineOutcome{machine_of(*key), is_unchanged ? Showing::unchanged : Showing::unclear, own.move.change};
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
                if (const auto outcome = outcome_of(key, episode, signal, listing.runs.size() - 1, results, timeline)) {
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
