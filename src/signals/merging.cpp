#include "signals/merging.h"

#include "signals/life_cycle.h"
#include "signals/matching.h"

#include <unordered_map>

namespace regress::signals {
namespace {

bool is_duplicate(const Episode& one, const Episode& other) {
    return std::min(one.end_run, other.end_run) > std::max(one.start_run, other.start_run) &&
           (one.kind == Kind::drift) == (other.kind == Kind::drift) && is_same_episode(one, other) &&
           is_same_episode(other, one);
}

/// A withdrawn signal has only what people know of it to bring, and only to one that is sure.
bool may_merge(const Signal& one, const Signal& other) {
    const auto allows = [](const Signal& own, const Signal& twin) {
        return own.stage() != Stage::withdrawn || (twin.certain && (own.decision || own.event(Stage::told) != nullptr));
    };
    return allows(one, other) && allows(other, one);
}

/// The places of the first two signals that share an episode.
std::optional<std::pair<std::size_t, std::size_t>> find_duplicates(std::span<const Signal> signals) {
    std::unordered_multimap<Key, std::pair<std::size_t, const Episode*>> known;
    for (std::size_t place = 0; place < signals.size(); ++place) {
        for (const auto& episode : signals[place].episodes) {
            for (auto [at, end] = known.equal_range(episode.key); at != end; ++at) {
                if (at->second.first != place && may_merge(signals[at->second.first], signals[place]) &&
                    is_duplicate(*at->second.second, episode)) {
                    return std::pair(at->second.first, place);
                }
            }
            known.emplace(episode.key, std::pair(place, &episode));
        }
    }
    return std::nullopt;
}

/// One that stands is held against the results again, and so recovers if its twin was right to.
auto weight_of(const Signal& signal) {
    return std::pair(signal.certain, signal.stage() != Stage::recovered);
}

Signal merged(Signal older, Signal younger, const Timeline& timeline) {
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

void merge_duplicates(std::vector<Signal>& signals, const Timeline& timeline) {
    while (const auto places = find_duplicates(signals)) {
        const auto [older, younger] = *places;
        signals[older] = merged(std::move(signals[older]), std::move(signals[younger]), timeline);
        signals.erase(signals.begin() + static_cast<std::ptrdiff_t>(younger));
    }
}

} // namespace regress::signals
