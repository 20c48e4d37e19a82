#include "app/stored_results.h"

#include "analysis/history/versions.h"
#include "model/means.h"

namespace regress::app {
namespace {

std::size_t serial_of(const Result& result) {
    return result.key->serial;
}

/// Null if the run has no such point with a value.
const Point* point_among(std::span<const Result> results, Key key) {
    const auto found = std::ranges::lower_bound(results, key->serial, {}, serial_of);
    if (found == results.end() || found->key != key || found->point.status != Status::ok) {
        return nullptr;
    }
    return &found->point;
}

} // namespace

StoredResults::StoredResults(store::Database& database, const Timeline& timeline)
    : database_(database), timeline_(timeline) {
    std::unordered_map<Key, std::optional<std::size_t>> places; // of the versioned keys in `lifetimes`, once met
    for (const auto* key : analysis::versioned_keys(store::possible_keys(database))) {
        places.try_emplace(key);
    }
    std::vector<analysis::Lifetime> lifetimes;
    for (RunIndex run; run < timeline.runs().size() && !places.empty(); ++run) {
        for (const auto& result : store::results(database, timeline.number(run))) {
            if (const auto found = places.find(result.key); found != places.end()) {
                auto& place = found->second;
                if (!place) {
                    place = lifetimes.size();
                    lifetimes.push_back({result.key, run});
                }
                lifetimes[*place].last = run;
            }
        }
    }
    successions_ = analysis::successions_of(std::move(lifetimes));
    for (const auto& succession : successions_) {
        newest_[succession.former] = succession.key;
    }
}

Key StoredResults::newest(Key key) const {
    if (!newest_.empty() && is_mean_key(key)) {
        return mean_key(newest_recorded(median_key(key)));
    }
    return newest_recorded(key);
}

Key StoredResults::newest_recorded(Key key) const {
    const auto found = newest_.find(key);
    return found == newest_.end() ? key : found->second;
}

const std::vector<Result>& StoredResults::read(RunIndex run) {
    const auto [place, is_new] = runs_.try_emplace(run);
    if (auto& results = place->second; is_new) {
        results = store::results(database_, timeline_.number(run));
        for (auto& result : results) {
            result = {newest_recorded(result.key), result.point};
            result.point.run = run;
        }
        if (!std::ranges::is_sorted(results, {}, serial_of)) {
            std::ranges::stable_sort(results, {}, serial_of);
        }
    }
    return place->second;
}

std::span<const Result> StoredResults::of_run(RunIndex run, std::span<const Key> means) {
    // Most questions are about the newest few dozen runs. This many results are 80 MB.
    constexpr std::size_t most_results = 2'500'000;
    while (!runs_.empty() && runs_.size() * runs_.rbegin()->second.size() > most_results) {
        runs_.erase(runs_.begin());
    }
    const auto& results = read(run);
    if (means.empty()) {
        return results;
    }
    with_means_ = results;
    for (const auto* key : means) {
        if (const auto* point = point_among(results, median_key(key)); point != nullptr && point->has_mean()) {
            with_means_.push_back({key, mean_point(*point)});
        }
    }
    return with_means_;
}

analysis::Results StoredResults::of_series() {
    return [this](Key key, RunIndex first, RunIndex last, std::size_t most) {
        const auto* medians = median_key(key);
        std::vector<Point> points;
        for (auto run = std::min(last + 1, RunIndex(timeline_.runs().size())); run > first && points.size() < most;) {
            const auto& results = read(--run);
            if (const auto* own = point_among(results, key)) {
                points.push_back(*own);
            } else if (const auto* point = point_among(results, medians); point != nullptr && point->has_mean()) {
                points.push_back(mean_point(*point));
            }
        }
        std::ranges::reverse(points);
        return points;
    };
}

} // namespace regress::app
