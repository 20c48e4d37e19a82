#include "signals/merging.h"

#include "signals/life_cycle.h"
#include "signals/matching.h"

#include <unordered_map>

namespace regress::signals {
namespace {

std::size_t width_of(const Episode& episode) {
    return episode.end_run - episode.start_run;
}

/// An episode whose runs have been pruned has no width, and could be any.
bool is_duplicate(const Episode& one, const Episode& other) {
    if (std::min(one.end_run, other.end_run) <= std::max(one.start_run, other.start_run)) {
        return false;
    }
    return (one.kind == Kind::drift) == (other.kind == Kind::drift) && is_same_episode(one, other) &&
           is_same_episode(other, one);
}

/// A withdrawn signal has only what people know of it to bring, and only to one that is sure. What they decided of a
/// suspicion says nothing of a much larger signal.
bool may_merge(const Signal& one, const Signal& other) {
    const auto allows = [](const Signal& own, const Signal& twin) {
        if (own.decision && !own.was_confirmed() && 2 * own.episodes.size() < twin.episodes.size()) {
            return false;
        }
        return own.stage() != Stage::withdrawn || (twin.certain && (own.decision || own.event(Stage::told) != nullptr));
    };
    return allows(one, other) && allows(other, one);
}

struct Place {
    std::size_t signal = 0;
    std::size_t episode = 0;
};

/// The first episode that two signals share, in the older and in the younger.
std::optional<std::array<Place, 2>> find_duplicate(std::span<const Signal> signals, const AreDistinct& are_distinct) {
    std::unordered_multimap<Key, Place> known;
    for (std::size_t s = 0; s < signals.size(); ++s) {
        for (std::size_t e = 0; e < signals[s].episodes.size(); ++e) {
            const auto& episode = signals[s].episodes[e];
            for (auto [at, end] = known.equal_range(episode.key); at != end; ++at) {
                const auto& older = signals[at->second.signal];
                if (at->second.signal != s && may_merge(older, signals[s]) &&
                    is_duplicate(older.episodes[at->second.episode], episode) && !are_distinct(older, signals[s])) {
                    return std::array{at->second, Place{s, e}};
                }
            }
            known.emplace(episode.key, Place{s, e});
        }
    }
    return std::nullopt;
}

/// One that stands is held against the results again, and so recovers if its twin was right to.
auto weight_of(const Signal& signal) {
    return std::pair(signal.certain, signal.stage() != Stage::recovered);
}

Signal merged(Signal older, Signal younger, const Timeline& timeline) {
    if (younger.was_confirmed() && !older.was_confirmed()) {
        std::swap(older, younger);
    }
    const auto id = older.id;
    auto former_ids = older.former_ids;
    former_ids.push_back(younger.id);
    former_ids.insert(former_ids.end(), younger.former_ids.begin(), younger.former_ids.end());
    const bool is_younger_ahead = weight_of(younger) > weight_of(older);
    auto whole = std::move(is_younger_ahead ? younger : older);
    const auto& part = is_younger_ahead ? older : younger;
    whole.id = id;
    whole.former_ids = std::move(former_ids);
    whole.is_due |= part.is_due;
    if (part.certain == whole.certain) {
        std::set<Key> keys;
        std::ranges::transform(whole.episodes, std::inserter(keys, keys.end()), &Episode::key);
        std::ranges::copy_if(part.episodes, std::back_inserter(whole.episodes),
                             [&](const Episode& episode) { return !keys.contains(episode.key); });
    }
    if (whole.kind != Kind::drift) {
        narrow(whole, {.start_run = part.start_run, .end_run = part.end_run}, timeline);
    }
    for (const auto& event : part.events) {
        if (event.stage == Stage::told) {
            add_announcement(whole, event);
        }
    }
    return whole;
}

} // namespace

void merge_duplicates(std::vector<Signal>& signals, const Timeline& timeline, const AreDistinct& are_distinct) {
    while (const auto places = find_duplicate(signals, are_distinct)) {
        const auto [older, younger] = *places;
        const auto width_at = [&](Place place) { return width_of(signals[place.signal].episodes[place.episode]); };
        const auto vaguer = width_at(older) > width_at(younger) ? older : younger;
        if (auto& episodes = signals[vaguer.signal].episodes;
            episodes.size() > 1 && !ranges_overlap(signals[older.signal], signals[younger.signal], timeline)) {
            episodes.erase(episodes.begin() + static_cast<std::ptrdiff_t>(vaguer.episode));
        } else {
            signals[older.signal] =
                merged(std::move(signals[older.signal]), std::move(signals[younger.signal]), timeline);
            signals.erase(signals.begin() + static_cast<std::ptrdiff_t>(younger.signal));
        }
    }
}

} // namespace regress::signals
