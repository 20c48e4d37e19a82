#include "model/settle.h"

#include "model/condense.h"
#include "model/runs.h"
#include "model/turnovers.h"

#include <algorithm>
#include <set>
#include <utility>

namespace regress {
namespace {

// hyperfine's reader gives it to a command whose runs all exited with one error.
constexpr const char* exit_code = "scope:exit_code";

/// The first release had no scopes, and wrote a benchmark's place into its name where two clashed.
std::vector<std::string> identities_without_scope(const SeriesKey& key) {
    std::vector<std::string> identities;
    const auto scope = scope_of(key);
    for (const auto& [name, value] : scope) {
        auto former = without_scope(key);
        if (name == "module") {
            former.benchmark.insert(0, value + "::");
        } else if (name == "cpus") {
            former.benchmark += "-" + value;
        } else if (name == "section" && scope.contains("test_case")) {
            former.dimensions["test_case"] = scope.at("test_case") + " / " + value;
        } else {
            continue;
        }
        identities.push_back(identity(former));
    }
    return identities;
}

/// Pairs of a key without a scope, and the same key as it is spelled with one.
std::vector<std::pair<Key, Key>> scoped_spellings(std::span<const Key> keys) {
    std::vector<std::pair<Key, Key>> pairs;
    const auto is_scoped = [](Key key) { return has_scope(*key); };
    if (std::ranges::all_of(keys, is_scoped) || std::ranges::none_of(keys, is_scoped)) {
        return pairs;
    }
    std::unordered_map<std::string, Key> unscoped;
    for (const auto* key : keys) {
        if (!is_scoped(key)) {
            unscoped.emplace(identity(*key), key);
        }
    }
    for (const auto* key : keys) {
        for (const auto& spelling : identities_without_scope(*key)) {
            if (const auto found = unscoped.extract(spelling)) {
                pairs.emplace_back(found.mapped(), key);
            }
        }
    }
    return pairs;
}

std::vector<Key> keys_of(std::span<const Lifetime> lifetimes) {
    std::vector<Key> keys(lifetimes.size());
    std::ranges::transform(lifetimes, keys.begin(), &Lifetime::key);
    return keys;
}

/// Some keys are one series whenever they have results: those that differ only in meaning or spelling. And a command
/// that used to succeed and now always exits with an error has failed, however fast. Leaves one lifetime for each.
void join_aliases(std::vector<Lifetime>& lifetimes, Successions& found) {
    std::ranges::sort(lifetimes, key_less, &Lifetime::key);
    std::ranges::stable_sort(lifetimes, std::greater{}, &Lifetime::last);
    std::unordered_map<std::string, Lifetime*> by_identity;
    for (auto& life : lifetimes) {
        by_identity.emplace(identity(*life.key), &life);
    }
    std::unordered_map<std::string, std::string> scoped;
    for (const auto& [plain, key] : scoped_spellings(keys_of(lifetimes))) {
        scoped.emplace(identity(*plain), identity(*key));
    }
    for (const auto& life : lifetimes) {
        const auto own = identity(*life.key);
        auto* series = by_identity.at(scoped.contains(own) ? scoped.at(own) : own);
        if (life.key->dimensions.contains(exit_code)) {
            auto working = *life.key;
            working.dimensions.erase(exit_code);
            const auto earlier = by_identity.find(identity(working));
            if (earlier != by_identity.end() && earlier->second->oldest && earlier->second->first < life.first) {
                series = earlier->second;
                found.failing.insert(life.key);
            }
        }
        if (series != &life) {
            series->add(life);
            found.newer[life.key] = series->key;
        }
    }
    std::erase_if(lifetimes, [&](const Lifetime& life) { return found.newer.contains(life.key); });
}

std::map<std::string, std::vector<const Lifetime*>> families_in(std::span<const Lifetime> lifetimes) {
    std::map<std::string, std::vector<const Lifetime*>> families;
    for (const auto& life : lifetimes) {
        families[family_of(*life.key)].push_back(&life);
    }
    return families;
}

/// Whether a history, which has nobody to ask, should leave two keys apart.
bool is_in_doubt(const Succession& succession, const Lifetime& from, const Lifetime& to,
                 std::span<const RunInfo> runs) {
    if (succession.why != Why::setting && succession.why != Why::moved) {
        return false;
    }
    // A lone run at the same commit may be another job of that night.
    const auto& commit = runs[from.last].commit;
    const bool may_be_beside_it = to.first == to.last && !commit.empty() && commit == runs[to.first].commit;
    return succession.is_by_value || may_be_beside_it;
}

/// A field that has a new value in one run after another, such as a build's number, is no setting.
void drop_restless_fields(std::span<Succession> chain, const std::unordered_map<Key, const Lifetime*>& lives) {
    std::vector<std::set<std::string>> restless(chain.size());
    for (std::size_t i = 1; i < chain.size(); ++i) {
        const auto& between = *lives.at(chain[i].from);
        if (between.first != between.last || chain[i].why == Why::version) {
            continue;
        }
        for (const auto& difference : chain[i].differences) {
            if (std::ranges::count(chain[i - 1].differences, difference.name, &Difference::name) > 0) {
                restless[i - 1].insert(difference.name);
                restless[i].insert(difference.name);
            }
        }
    }
    for (std::size_t i = 0; i < chain.size(); ++i) {
        std::erase_if(chain[i].differences, [&](const Difference& one) { return restless[i].contains(one.name); });
    }
}

/// The series that a family's keys make up.
class Chains {
public:
    explicit Chains(std::span<const Lifetime* const> family) {
        std::ranges::for_each(family, [&](const Lifetime* life) { lives_[life->key] = life; });
    }

    /// False if that would give a series two results in one run, or join two series that each have a past.
    bool extend(const Succession& succession) {
        const auto [place, is_new] = places_.try_emplace(succession.from, chains_.size());
        if (is_new) {
            chains_.push_back({.newest = lives_.at(succession.from), .members = {lives_.at(succession.from)}});
        }
        const auto number = place->second;
        auto& chain = chains_[number];
        if (const auto known = places_.find(succession.to); known == places_.end()) {
            const auto* next = lives_.at(succession.to);
            if (overlaps(chain, *next)) {
                return false;
            }
            places_.emplace(succession.to, number);
            chain.members.push_back(next);
            chain.newest = next->last > chain.newest->last ? next : chain.newest;
        } else if (known->second != number) {
            return false;
        }
        chain.successions.push_back(succession);
        return true;
    }

    void add_to(Successions& found) {
        for (auto& chain : chains_) {
            drop_restless_fields(chain.successions, lives_);
            for (const auto* member : chain.members) {
                if (member != chain.newest) {
                    found.newer[member->key] = chain.newest->key;
                }
            }
            found.of_series[chain.newest->key] = std::move(chain.successions);
        }
    }

private:
    struct Chain {
        const Lifetime* newest = nullptr;
        std::vector<const Lifetime*> members;
        std::vector<Succession> successions;
    };

    static bool overlaps(const Chain& chain, const Lifetime& next) {
        return next.first <= chain.newest->last && std::ranges::any_of(chain.members, [&](const Lifetime* member) {
                   return std::ranges::any_of(
                       next.runs, [&](RunIndex run) { return std::ranges::binary_search(member->runs, run); });
               });
    }

    std::unordered_map<Key, const Lifetime*> lives_;
    std::unordered_map<Key, std::size_t> places_;
    std::vector<Chain> chains_;
};

void add_successions(std::span<const Lifetime* const> family, std::span<const RunInfo> runs, Successions& found) {
    Chains chains(family);
    std::unordered_map<Key, const Lifetime*> stints; // each key's latest so far
    for_each_turnover(family, [&](const Turnover& turnover) {
        std::vector<Succession> accepted;
        const auto successions = match_twins(turnover);
        if (successions.empty()) {
            return accepted;
        }
        std::ranges::for_each(turnover.stopped, [&](const Lifetime* stint) { stints[stint->key] = stint; });
        std::ranges::for_each(turnover.begun, [&](const Lifetime* stint) { stints[stint->key] = stint; });
        for (const auto& one : successions) {
            if (!is_in_doubt(one, *stints.at(one.from), *stints.at(one.to), runs) && chains.extend(one)) {
                accepted.push_back(one);
            }
        }
        return accepted;
    });
    chains.add_to(found);
}

/// The lifetimes of those keys that may belong with another.
std::vector<Lifetime> related_among(const std::vector<Lifetime>& lifetimes) {
    std::unordered_set<Key> related;
    for (const auto& group : related_keys(keys_of(lifetimes))) {
        related.insert(group.begin(), group.end());
    }
    std::vector<Lifetime> kept;
    std::ranges::copy_if(lifetimes, std::back_inserter(kept),
                         [&](const Lifetime& life) { return related.contains(life.key); });
    return kept;
}

void fail(Measurement& result) {
    result = {.key = result.key, .status = Status::failed};
}

} // namespace

std::vector<std::vector<Key>> related_keys(std::span<const Key> keys) {
    std::unordered_map<std::string, std::vector<Key>> families;
    for (const auto* key : keys) {
        families[family_of(*key)].push_back(key);
    }
    std::vector<std::vector<Key>> groups;
    for (auto& [name, family] : families) {
        if (family.size() > 1) {
            groups.push_back(std::move(family));
        }
    }
    for (const auto& [plain, scoped] : scoped_spellings(keys)) {
        groups.push_back({plain, scoped});
    }
    return groups;
}

Successions find_successions(std::vector<Lifetime> lifetimes, std::span<const RunInfo> runs) {
    Successions found;
    join_aliases(lifetimes, found);
    std::ranges::sort(lifetimes, key_less, &Lifetime::key);
    for (auto& life : lifetimes) {
        std::ranges::sort(life.runs);
        life.runs.erase(std::unique(life.runs.begin(), life.runs.end()), life.runs.end());
    }
    for (const auto& [name, family] : families_in(lifetimes)) {
        add_successions(family, runs, found);
    }
    // An alias leads to a key that may itself have been continued.
    for (auto& [from, to] : found.newer) {
        to = found.newest(to);
    }
    return found;
}

Result settled(Result result, const Successions& successions) {
    const auto newer = successions.newer.find(result.key);
    if (newer == successions.newer.end()) {
        return result;
    }
    if (successions.failing.contains(result.key)) {
        result.point = condense({.status = Status::failed}, result.point.run);
    }
    return {newer->second, result.point};
}

History settle_identity(History history) {
    auto related = related_among(lifetimes_in(history));
    // Both are in the order of the series.
    auto own = history.series.begin();
    for (auto& life : related) {
        own = std::ranges::find(own, history.series.end(), life.key, &Series::key);
        life.runs.reserve(own->points.size());
        std::ranges::transform(own->points, std::back_inserter(life.runs), &Point::run);
    }
    history.successions = find_successions(std::move(related), history.runs);
    if (history.successions.newer.empty()) {
        return history;
    }
    std::unordered_map<Key, std::vector<Point>> earlier;
    for (auto& series : history.series) {
        if (history.successions.newer.contains(series.key)) {
            for (const auto& point : std::exchange(series.points, {})) {
                const auto result = settled({series.key, point}, history.successions);
                earlier[result.key].push_back(result.point);
            }
        }
    }
    std::erase_if(history.series, [](const Series& series) { return series.points.empty(); });
    for (auto& [key, points] : history.series) {
        if (const auto found = earlier.find(key); found != earlier.end()) {
            points.insert(points.end(), found->second.begin(), found->second.end());
            std::ranges::stable_sort(points, {}, &Point::run);
            const auto is_same = [](const Point& one, const Point& other) { return one.run == other.run; };
            points.erase(std::unique(points.begin(), points.end(), is_same), points.end());
        }
    }
    return history;
}

void settle_identity(std::span<Run> runs) {
    std::vector<RunInfo> infos;
    std::vector<Lifetime> lifetimes;
    std::unordered_map<Key, std::size_t> places;
    for (const auto& run : runs) {
        for (const auto& result : run.measurements) {
            const auto point = condense(result, RunIndex(infos.size()));
            const auto [place, is_new] = places.try_emplace(result.key, lifetimes.size());
            if (is_new) {
                lifetimes.push_back(lifetime_of(result.key, point));
            } else {
                lifetimes[place->second].add(point);
            }
        }
        infos.push_back({.commit = run.info.commit});
    }
    const auto successions = find_successions(related_among(lifetimes), infos);
    for (auto& run : runs) {
        settle_identity(run, successions);
    }
}

void settle_identity(Run& run, const Successions& successions) {
    if (successions.newer.empty()) {
        return;
    }
    for (auto& result : run.measurements) {
        if (successions.failing.contains(result.key)) {
            fail(result);
        }
        result.key = successions.newest(result.key);
    }
    merge_repeats(run.measurements);
}

std::vector<Succession> continue_series(std::span<const Lifetime> known, std::span<Measurement> results) {
    std::vector lifetimes(known.begin(), known.end());
    std::unordered_map<Key, std::size_t> places;
    RunIndex now;
    for (const auto& life : known) {
        places.emplace(life.key, places.size());
        now = std::max(now, life.last + 1);
    }
    for (const auto& result : results) {
        const auto point = condense(result, now);
        if (const auto place = places.find(result.key); place != places.end()) {
            lifetimes[place->second].add(point);
        } else {
            lifetimes.push_back(lifetime_of(result.key, point));
        }
    }
    if (lifetimes.size() == known.size()) {
        return {};
    }
    lifetimes = related_among(lifetimes);
    Successions aliases;
    join_aliases(lifetimes, aliases);

    std::unordered_map<Key, Key> as_known; // for each key of `lifetimes`
    for (const auto& life : known) {
        as_known.emplace(aliases.newest(life.key), life.key);
    }
    std::vector<Succession> successions;
    for (const auto& [name, family] : families_in(lifetimes)) {
        Turnover turnover;
        for (const auto* life : family) {
            if (life->first == now) {
                turnover.begun.push_back(life);
            } else {
                (life->last == now ? turnover.going_on : turnover.stopped).push_back(life);
            }
        }
        for (auto& succession : match_twins(turnover)) {
            succession.from = as_known.at(succession.from);
            as_known[succession.to] = succession.from;
            successions.push_back(std::move(succession));
        }
    }
    for (auto& result : results) {
        if (aliases.failing.contains(result.key)) {
            fail(result);
        }
        if (const auto found = as_known.find(aliases.newest(result.key)); found != as_known.end()) {
            result.key = found->second;
        }
    }
    return successions;
}

std::vector<Lifetime> lifetimes_in(const History& history) {
    const auto has_value = [](const Point& point) { return point.status == Status::ok; };
    std::vector<Lifetime> lifetimes;
    lifetimes.reserve(history.series.size());
    for (const auto& [key, points] : history.series) {
        auto& life = lifetimes.emplace_back(Lifetime{key, points.front().run, points.back().run});
        if (const auto oldest = std::ranges::find_if(points, has_value); oldest != points.end()) {
            life.oldest = *oldest;
            life.newest = *std::find_if(points.rbegin(), points.rend(), has_value);
        }
    }
    return lifetimes;
}

std::vector<Lifetime> lifetimes_in(std::span<const Measurement> results) {
    std::vector<Lifetime> lifetimes;
    lifetimes.reserve(results.size());
    for (const auto& result : results) {
        lifetimes.push_back(lifetime_of(result.key, condense(result, {})));
    }
    return lifetimes;
}

} // namespace regress
