#include "bisect/suite.h"

#include "bisect/gather.h"
#include "bisect/moves.h"
#include "bisect/pairs.h"
#include "stats/robust.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

// One benchmark may be fooled by a spike. Three rarely are at once.
constexpr std::size_t most_followed = 3;

// The ends are measured again and the culprit is checked, so following must save most of a run to pay.
constexpr double most_share = 1.0 / 3;

// With one checkout that also takes about four builds, against some sixteen runs' time that it saves.
constexpr double most_build_cost = 4;

// A search that starts again needs about this many runs.
constexpr std::size_t least_runs = 20;

// A run tells at most one bit, and nearly all of it at this many standard errors.
constexpr double clear_enough = 8;

struct Mover {
    std::size_t test = 0;
    double change = 0;
    double clarity = 0;
    double noise = 0; ///< of the difference between one run of each end, and from the true change
};

/// Two runs at each end say little of a test's own noise, so the model leans on its prior. The ends must then also
/// differ by three times the spread at either.
bool ends_stand_apart(const TestRuns& test, std::size_t last) {
    const auto ends = test.values_at_ends(last);
    const auto spread = [](const std::vector<double>& values) {
        return values.size() == 2 ? std::abs(values[0] - values[1]) : 0;
    };
    return std::abs(median(ends[1]) - median(ends[0])) > 3 * std::max(spread(ends[0]), spread(ends[1]));
}

/// The tests that plainly moved from end to end, as the config asks.
std::vector<Mover> movers_in(const Evidence& evidence) {
    std::vector<Mover> movers;
    for (std::size_t test = 0; test < evidence.tests.size(); ++test) {
        if (const auto fit = fit_ends(evidence.tests[test], evidence.last)) {
            const double change = fit->levels[1] - fit->levels[0];
            const double clarity = std::abs(change) / fit->total_error;
            if (clarity > moved_z && evidence.tests[test].wanted(change) > evidence.tests[test].least / 2 &&
                ends_stand_apart(evidence.tests[test], evidence.last)) {
                movers.push_back({test, change, clarity, std::hypot(fit->deviation, fit->deviation, fit->total_error)});
            }
        }
    }
    return movers;
}

/// Each benchmark's share of a run. Harnesses do not report that, so half of a run is taken to be setting up, alike
/// for all, and half to go by the times that they measure.
std::map<std::string, double> shares_of_time(const RangeState& state) {
    std::map<std::string, double> seconds;
    for (std::size_t test = 0; test < state.keys.size(); ++test) {
        const double value = state.scales[test].from(state.evidence.tests[test].runs[0].value);
        auto& longest = seconds[state.keys[test]->benchmark];
        longest = std::max(longest, state.keys[test]->unit == "s" ? value : 0);
    }
    double total = 0;
    std::ranges::for_each(seconds, [&](const auto& entry) { total += entry.second; });
    const double even = 1 / stats::real(seconds.size());
    std::ranges::for_each(seconds,
                          [&](auto& entry) { entry.second = (even + (total > 0 ? entry.second / total : even)) / 2; });
    return seconds;
}

} // namespace

Selection Suite::worth_following(const RangeState& state, const std::set<Key>& keys) const {
    const auto shares = shares_of_time(state);
    std::multimap<double, std::string, std::greater<>> ranked;
    for (const auto& mover : movers_in(state.evidence)) {
        if (const auto& name = state.keys[mover.test]->benchmark; keys.contains(state.keys[mover.test])) {
            ranked.emplace(stats::square(std::min(mover.clarity, clear_enough)) / shares.at(name), name);
        }
    }
    std::set<std::string> few;
    double share = 0;
    for (const auto& [worth, name] : ranked) {
        // After the first culprit, the rest are searched whatever they cost.
        const bool fits = share + shares.at(name) <= most_share || (few.empty() && !followed_.empty());
        if (few.size() < most_followed && fits && few.insert(name).second) {
            share += shares.at(name);
        }
    }
    return {few.begin(), few.end()};
}

/// What an earlier process chose stands, since the choice rests on runs that have grown in number since.
Selection Suite::follow(Selection few) {
    for (const auto& round : measurer_.records().rounds) {
        if (!round.tests.empty() && std::ranges::find(followed_, round.tests) == followed_.end()) {
            few = round.tests;
            break;
        }
    }
    return followed_.emplace_back(std::move(few));
}

Selection Suite::first_few(const Observer& observer) {
    const auto& records = measurer_.records();
    const auto& recipe = measurer_.config().recipe;
    // A selection says nothing of what the whole command uses, which may be what changed.
    if (recipe.measures != std::set{config::Measure::results}) {
        return {};
    }
    Selection few;
    if (records.selecting() == Selecting::untried) {
        auto range = whole_;
        range.is_enough = [&](const RangeState& state) {
            const bool pays = recipe.keep_builds || build_cost_in(records, whole_, options_) <= most_build_cost;
            few = pays && records.runs.size() + least_runs <= options_.max_runs
                      ? worth_following(state, {state.keys.begin(), state.keys.end()})
                      : Selection{};
            return !few.empty();
        };
        static_cast<void>(search_range(measurer_, range, options_, observer));
        if (!few.empty()) {
            const auto end = whole_.at(measurer_.is_built(whole_.at(0)) ? 0 : whole_.last);
            measurer_.measure({.tasks = {std::vector(recipe.duet ? 2 : 1, end)}, .tests = few});
        }
    }
    return records.selecting() == Selecting::works ? follow(few) : Selection{};
}

Selection Suite::next_few(std::span<const TestMove> remainder) {
    std::set<Key> keys;
    for (const auto& test : remainder) {
        if (std::ranges::none_of(followed_, [&](const Selection& few) {
                return std::ranges::binary_search(few, test.key->benchmark);
            })) {
            keys.insert(test.key);
        }
    }
    return follow(worth_following(gather(measurer_, whole_, options_), keys));
}

void Suite::check_rest(Culprit& culprit) const {
    // In a farm, the two runs must meet on one model.
    constexpr std::size_t most_rounds = 6;
    const auto& records = measurer_.records();
    const Check check{culprit.sides[0], culprit.sides[1]};
    const auto is_check = [&](const Round& round) { return round.tests.empty() && round.compares(culprit.sides); };
    const auto pairs = [&] {
        return pairs_in(measurer_, culprit.sides, [&](std::size_t round) { return is_check(records.rounds[round]); });
    };
    while (pairs().pairs.empty() && records.runs.size() + 2 <= options_.max_runs &&
           static_cast<std::size_t>(std::ranges::count_if(records.rounds, is_check)) < most_rounds) {
        measurer_.measure(next_pair(measurer_, check, {}));
    }
    const auto checked = pairs();
    const auto state = gather(measurer_, whole_, options_);
    for (const auto& mover : movers_in(state.evidence)) {
        const auto* key = state.keys[mover.test];
        const auto& scale = state.scales[mover.test];
        const auto own = checked.of(state.gauges[mover.test]);
        if (own.empty() || std::ranges::count(culprit.moves, key, &TestMove::key) > 0) {
            continue;
        }
        const double before = scale.to(own[0].values[0]);
        const double change = scale.to(own[0].values[1]) - before;
        // One pair shows nothing by itself, but it can agree with the whole move.
        if (change / mover.change > 0.5 && std::abs(change - mover.change) < moved_z * mover.noise) {
            culprit.moves.push_back(move_of(state, mover.test, before, change));
        }
    }
}

} // namespace regress::bisect
