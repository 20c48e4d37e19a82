#include "bisect/fix.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

bool may_be_one(const SeriesKey& stored, const SeriesKey& measured) {
    const auto hardware = hardware_of(measured);
    return stored.benchmark == measured.benchmark && stored.metric == measured.metric &&
           (hardware.empty() || hardware_of(stored).empty() || hardware == hardware_of(stored)) &&
           std::ranges::all_of(without_machine(stored).dimensions, [&](const auto& entry) {
               const auto own = measured.dimensions.find(entry.first);
               return own == measured.dimensions.end() || own->second == entry.second;
           });
}

Mending mending_of(const Episode& episode, const Comparison& left, const Comparison* mended) {
    const auto along = episode.move.worse ? Verdict::regressed : Verdict::improved;
    const auto back = episode.move.worse ? Verdict::improved : Verdict::regressed;
    const bool has_moved_back = mended != nullptr && mended->verdict() == back;
    if (left.base && !left.next && left.verdict() != Verdict::inconclusive) {
        return Mending::not_fixed;
    }
    if (left.verdict() == along) {
        return has_moved_back ? Mending::partly_fixed : Mending::not_fixed;
    }
    return has_moved_back && (left.verdict() == back || left.verdict() == Verdict::unchanged) ? Mending::fixed
                                                                                              : Mending::unclear;
}

} // namespace

const Episode* episode_for(const Signal& signal, Key measured) {
    // Benchmarks that stopped are measured together, as the failures of the run.
    if (has_stopped(signal.kind)) {
        return signal.episodes.data();
    }
    const auto found = std::ranges::find_if(
        signal.episodes, [&](const Episode& episode) { return may_be_one(*episode.key, *measured); });
    return found == signal.episodes.end() ? nullptr : &*found;
}

config::Settings settings_for_fix(const Signal& signal, config::Settings settings) {
    constexpr double negligible_share = 0.1;
    const auto usual = settings;
    for (const auto& episode : signal.episodes) {
        settings.rules.push_back(
            {.match = {episode.key->benchmark},
             .metric = episode.key->metric,
             .min_effect = std::max(usual.policy(*episode.key).min_effect, negligible_share * episode.move_size()),
             .better = usual.policy(*episode.key).better, // a way back needs no guess at which way is better
             .direction = config::Direction::both});
    }
    return settings;
}

Fix judge_fix(const Signal& signal, std::span<const Comparison> against_start,
              std::span<const Comparison> against_end) {
    Fix fix{signal.id};
    std::set<Mending> all;
    for (const auto& left : against_start) {
        const auto* episode = episode_for(signal, left.key);
        const auto other = std::ranges::find(against_end, left.key, &Comparison::key);
        const auto* mended = other == against_end.end() ? nullptr : &*other;
        if (episode != nullptr) {
            fix.rows.push_back(
                {left.key, mending_of(*episode, left, mended),
                 left.base && left.next ? std::optional(left.move) : std::nullopt,
                 mended == nullptr || !mended->base || !mended->next ? std::nullopt : std::optional(mended->move)});
            all.insert(fix.rows.back().mending);
        }
    }
    if (!all.empty()) {
        const bool some_mended = all.contains(Mending::fixed) || all.contains(Mending::partly_fixed);
        fix.mending = *all.begin() == Mending::not_fixed && some_mended ? Mending::partly_fixed : *all.begin();
    }
    return fix;
}

} // namespace regress::bisect
