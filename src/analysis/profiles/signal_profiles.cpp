#include "analysis/profiles/signal_profiles.h"

#include "analysis/profiles/explain.h"
#include "analysis/profiles/profile_pair.h"

#include <algorithm>
#include <cmath>

namespace regress::analysis {
namespace {

// Enough to know the noise between nights, and near enough to the change to hold few others.
constexpr std::size_t profiles_a_side = 5;

// Far enough to find those of a benchmark that is profiled once a week.
constexpr std::size_t runs_searched = 7 * profiles_a_side;

// A suite-wide signal has thousands, and the search for each may list folders.
constexpr std::size_t episodes_tried = 100;

/// The runs, as far as they may go each way, in which the series was at the levels of this episode.
std::pair<RunIndex, RunIndex> bounds_of(const Episode& episode, const Listing& listing) {
    auto first = episode.start_run.back(runs_searched);
    auto end = std::min(
        {episode.end_run + runs_searched, episode.back_run.value_or(RunIndex::last()), RunIndex(listing.runs.size())});
    for (const auto& signal : listing.signals) {
        for (const auto& other : signal.episodes) {
            if (other.key == episode.key && other.is_of_level() && other.end_run <= episode.start_run) {
                first = std::max(first, other.end_run);
                if (other.back_run && *other.back_run <= episode.start_run) {
                    first = std::max(first, *other.back_run);
                }
            } else if (other.key == episode.key && other.is_of_level() && other.start_run >= episode.end_run) {
                end = std::min(end, other.start_run + 1);
            }
        }
    }
    return {first, end};
}

/// A profile of time says nothing of a change in memory or accuracy.
bool can_explain(const Profile& profile, const SeriesKey& key) {
    const auto sort = key.meaning.sort;
    return profile.unit == "B"
               ? sort == Sort::size
               : is_of_speed(sort) ||
                     (sort == Sort::count && profile.recording == Recording::stacks && profile.sample == 0) ||
                     (sort == Sort::other && has_plain_metric(key));
}

SignalProfile profile_of(const Episode& episode, Explanation explanation) {
    // A few nights' profiles and results seldom differ by this factor if they measure the same work.
    constexpr double unlike = 2;
    const double measured = episode.move_size();
    const double profiled = std::abs(distance(explanation.whole().base, explanation.whole().next));
    SignalProfile profile{episode.key, episode.move.worse, -std::expm1(-measured), std::move(explanation)};
    profile.explanation.is_unlike_benchmark =
        !profile.movers().empty() && std::max(measured, profiled) > unlike * std::min(measured, profiled);
    return profile;
}

} // namespace

std::optional<SignalProfile> explain_signal(const SignalView& signal, const Listing& listing,
                                            const ProfileSource& source) {
    for (const auto& episode :
         std::span(signal.episodes)
             .first(is_of_level(signal.kind) ? std::min(episodes_tried, signal.episodes.size()) : 0)) {
        const auto [first, end] = bounds_of(episode, listing);
        Profiles before;
        Profiles after;
        const auto add = [&](Profiles& side, RunIndex run) {
            if (auto profile = source(run, episode.key);
                profile && can_explain(*profile, *episode.key) && (after.empty() || are_alike(*profile, after[0]))) {
                side.push_back(std::move(*profile));
            }
        };
        for (auto run = episode.end_run; run < end && after.size() < profiles_a_side; ++run) {
            add(after, run);
        }
        for (auto run = episode.start_run + 1; !after.empty() && run > first && before.size() < profiles_a_side;) {
            add(before, --run);
        }
        if (!before.empty()) {
            return profile_of(episode, explain(before, after, {}));
        }
    }
    return std::nullopt;
}

} // namespace regress::analysis
