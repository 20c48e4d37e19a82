#include "analysis/history/versions.h"

#include "model/conditions.h"
#include "model/environment.h"
#include "model/means.h"

#include <algorithm>
#include <utility>

namespace regress::analysis {
namespace {

constexpr std::array version_names{"os", "version"};

/// Text that is equal for the versions of one series; empty for a key that has none.
std::string lineage_of(Key key) {
    if (std::ranges::none_of(version_names, [&](const char* name) { return key->dimensions.contains(name); })) {
        return {};
    }
    auto bare = *key;
    std::ranges::for_each(version_names, [&](const char* name) { bare.dimensions.erase(name); });
    return identity(bare) + hardware_of(*key);
}

Difference difference_of(Key former, Key next) {
    const auto value = [](Key key, const char* name) {
        return key->dimensions.contains(name) ? key->dimensions.at(name) : "";
    };
    const bool is_system = value(former, "os") != value(next, "os");
    const char* name = is_system ? "os" : "version";
    return {is_system ? "os" : "version of " + next->benchmark, value(former, name), value(next, name)};
}

} // namespace

std::string metric_group_of(const SeriesKey& key) {
    SeriesKey bare{.benchmark = key.benchmark, .dimensions = key.dimensions};
    std::ranges::for_each(version_names, [&](const char* name) { bare.dimensions.erase(name); });
    return identity(bare) + hardware_of(key);
}

std::vector<Key> versioned_keys(std::span<const Key> keys) {
    std::map<std::string, std::vector<Key>> lineages;
    for (const auto* key : keys) {
        if (auto lineage = lineage_of(key); !lineage.empty()) {
            lineages[std::move(lineage)].push_back(key);
        }
    }
    std::vector<Key> found;
    for (const auto& [lineage, own] : lineages) {
        found.insert(found.end(), own.begin(), own.size() > 1 ? own.end() : own.begin());
    }
    return found;
}

std::vector<Succession> successions_of(std::vector<Lifetime> lifetimes) {
    std::ranges::sort(lifetimes, key_less, &Lifetime::key);
    std::ranges::stable_sort(lifetimes, {}, &Lifetime::first);
    std::map<std::string, std::vector<std::vector<Lifetime>>> chains;
    for (const auto& next : lifetimes) {
        auto& own = chains[lineage_of(next.key)];
        // Of several that have stopped, it follows the one that stopped last.
        const auto ended = std::ranges::max_element(own, {}, [&](const auto& chain) {
            return chain.back().last < next.first ? chain.back().last.value() + 1 : 0;
        });
        (ended != own.end() && ended->back().last < next.first ? *ended : own.emplace_back()).push_back(next);
    }
    std::vector<Succession> successions;
    for (const auto& [lineage, own] : chains) {
        for (const auto& chain : own) {
            for (std::size_t i = 1; i < chain.size(); ++i) {
                successions.push_back({chain[i - 1].key, chain.back().key, chain[i].first,
                                       difference_of(chain[i - 1].key, chain[i].key)});
            }
        }
    }
    return successions;
}

History join_versions(History history) {
    std::vector<Key> keys(history.series.size());
    std::ranges::transform(history.series, keys.begin(), &Series::key);
    const auto points_of = [&](Key key) -> auto& {
        return std::ranges::lower_bound(history.series, key, key_less, &Series::key)->points;
    };
    std::vector<Lifetime> lifetimes;
    for (const auto* key : versioned_keys(keys)) {
        lifetimes.push_back({key, points_of(key).front().run, points_of(key).back().run});
    }
    history.successions = successions_of(std::move(lifetimes));
    std::for_each(history.successions.rbegin(), history.successions.rend(), [&](const Succession& one) {
        const auto former = std::exchange(points_of(one.former), {});
        auto& points = points_of(one.key);
        points.insert(points.begin(), former.begin(), former.end());
    });
    std::erase_if(history.series, [](const Series& series) { return series.points.empty(); });
    return history;
}

std::optional<Difference> version_between(std::span<const Succession> successions, Key key, RunIndex start,
                                          RunIndex end) {
    const auto* versioned = median_key(key);
    const auto found = std::ranges::find_if(
        successions, [&](const Succession& one) { return one.key == versioned && start < one.run && one.run <= end; });
    return found == successions.end() ? std::nullopt : std::optional(found->difference);
}

std::vector<Difference> environment_changes(const History& history, const Episode& episode) {
    const auto& start = history.runs[episode.start_run];
    const auto& end = history.runs[episode.end_run];
    auto changes = regress::environment_changes(start, end);
    if (auto version = version_between(history.successions, episode.key, episode.start_run, episode.end_run)) {
        changes.push_back(std::move(*version));
    }
    std::ranges::move(condition_changes(start, end), std::back_inserter(changes));
    return changes;
}

} // namespace regress::analysis
