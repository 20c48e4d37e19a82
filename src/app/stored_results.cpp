#include "app/stored_results.h"

#include "model/means.h"
#include "model/settle.h"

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

/// The keys that may continue one another, and what the runs have shown of them so far.
class Relatives {
public:
    explicit Relatives(store::Database& database) : groups_(related_keys(store::possible_keys(database))) {
        for (const auto& group : groups_) {
            for (const auto* key : group) {
                lives_.resize(std::max(lives_.size(), key->serial + 1));
                lives_[key->serial].is_wanted = true;
            }
        }
    }

    [[nodiscard]] bool are_settled() const { return groups_.empty(); }

    /// Takes the runs from the newest back.
    void see(std::span<const Result> results, RunIndex run) {
        for (auto [key, point] : results) {
            if (key->serial >= lives_.size() || !lives_[key->serial].is_wanted) {
                continue;
            }
            point.run = run;
            if (auto& life = lives_[key->serial].so_far; life.key == nullptr) {
                life = lifetime_of(key, point);
            } else {
                life.add(point);
            }
        }
        // Keys that all ran side by side, as a sweep's do, continue nothing, and need no earlier run.
        std::erase_if(groups_, [&](const std::vector<Key>& group) {
            return std::ranges::all_of(group, [&](Key key) {
                const auto& life = lives_[key->serial].so_far;
                return life.key != nullptr && life.first == run;
            });
        });
    }

    [[nodiscard]] std::vector<Lifetime> lifetimes() const {
        std::vector<Lifetime> seen;
        for (const auto& entry : lives_) {
            if (entry.so_far.key != nullptr) {
                seen.push_back(entry.so_far);
            }
        }
        return seen;
    }

private:
    struct Entry {
        bool is_wanted = false;
        Lifetime so_far;
    };
    std::vector<std::vector<Key>> groups_;
    std::vector<Entry> lives_; ///< by serial
};

} // namespace

StoredResults::StoredResults(store::Database& database, const Timeline& timeline)
    : database_(database), timeline_(timeline) {
    Relatives relatives(database);
    for (RunIndex run(timeline.runs().size()); run > RunIndex() && !relatives.are_settled();) {
        --run;
        relatives.see(store::results(database, timeline.number(run)), run);
    }
    successions_ = find_successions(relatives.lifetimes(), timeline.runs());
}

const std::vector<Result>& StoredResults::read(RunIndex run) {
    const auto [place, is_new] = runs_.try_emplace(run);
    if (auto& results = place->second; is_new) {
        results = store::results(database_, timeline_.number(run));
        for (auto& result : results) {
            result.point.run = run;
            result = settled(result, successions_);
        }
        if (!std::ranges::is_sorted(results, {}, serial_of)) {
            std::ranges::stable_sort(results, {}, serial_of);
        }
        const auto is_same = [](const Result& one, const Result& other) { return one.key == other.key; };
        results.erase(std::unique(results.begin(), results.end(), is_same), results.end());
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
