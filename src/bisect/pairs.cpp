#include "bisect/pairs.h"

#include "support/quantile.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <random>

namespace regress::bisect {
namespace {

using Runs = std::vector<const RunRecord*>;

/// A coin that falls the same way after a restart.
bool toss(const Check& check, std::size_t round, std::size_t task) {
    const auto text =
        text::digest(check.before.commit + check.after.commit + std::to_string(round) + "/" + std::to_string(task));
    std::seed_seq seed(text.begin(), text.end());
    return std::mt19937(seed)() % 2 == 0;
}

/// A pair takes the bet of its first run's round, which was placed before either figure was known.
Pairs pairs_by_machine(const Records& records, const Sides& sides, const Counts& counts) {
    Pairs found;
    std::map<std::string, std::array<std::deque<const RunRecord*>, 2>> waiting;
    for (const auto* run : records.in_order()) {
        if (!counts(run->round) || std::ranges::find(sides, run->revision) == sides.end()) {
            continue;
        }
        auto& [before, after] = waiting[run->machine()];
        const bool is_after = run->revision == sides[1] && (sides[0] != sides[1] || !before.empty());
        auto& others = is_after ? before : after;
        while (!others.empty() && records.rounds[others.front()->round].tests != records.rounds[run->round].tests) {
            others.pop_front();
        }
        (is_after ? after : before).push_back(run);
        if (!others.empty()) {
            found.pairs.push_back({{Runs{before.front()}, Runs{after.front()}}, others.front()->round});
            before.pop_front();
            after.pop_front();
        }
    }
    return found;
}

Pairs pairs_by_turn(const Records& records, const Sides& sides, const Counts& counts) {
    Pairs found;
    const auto runs = records.in_order();
    Pairs::Pair last_visit;
    for (auto at = runs.begin(); at != runs.end();) {
        Pairs::Pair task{{}, (*at)->round};
        for (const auto number = (*at)->task; at != runs.end() && (*at)->round == task.round && (*at)->task == number;
             ++at) {
            // A revision may be compared with itself, and then its runs take turns.
            const bool is_after = (*at)->revision == sides[1] && (sides[0] != sides[1] || !task.runs[0].empty());
            if ((is_after || (*at)->revision == sides[0]) && counts(task.round)) {
                task.runs[is_after ? 1 : 0].push_back(*at);
            }
        }
        const std::size_t side = task.runs[0].empty() ? 1 : 0;
        if (!task.runs[0].empty() && !task.runs[1].empty()) {
            found.pairs.push_back(std::exchange(task, {}));
        } else if (!task.runs[side].empty() && !last_visit.runs[1 - side].empty() &&
                   task.round <= last_visit.round + 1 &&
                   records.rounds[task.round].tests == records.rounds[last_visit.round].tests &&
                   task.runs[side][0]->node.empty()) {
            found.pairs.push_back(task);
            found.pairs.back().runs[1 - side] = last_visit.runs[1 - side];
            // The best of more runs is better by itself, so both sides keep equally many: their last.
            auto& both = found.pairs.back().runs;
            const auto fewer = static_cast<std::ptrdiff_t>(std::min(both[0].size(), both[1].size()));
            std::ranges::for_each(both, [&](Runs& visit) { visit.erase(visit.begin(), visit.end() - fewer); });
            found.weight = 0.5;
        }
        // Half of a pair whose other run failed is no visit.
        const auto& planned = records.rounds[(*std::prev(at))->round].tasks;
        const auto number = (*std::prev(at))->task;
        const bool is_visit = number < planned.size() && !planned[number].empty() &&
                              planned[number].front() == planned[number].back() && sides[0] != sides[1];
        last_visit = is_visit ? std::move(task) : Pairs::Pair{};
    }
    return found;
}

} // namespace

std::vector<PairValues> Pairs::of(const Gauge& gauge) const {
    std::vector<PairValues> all;
    for (const auto& pair : pairs) {
        const auto before = gauge.of(pair.runs[0]);
        if (const auto after = gauge.of(pair.runs[1]); before && after) {
            all.push_back({{*before, *after}, pair.round, pair.builds, {pair.runs[0], pair.runs[1]}});
        }
    }
    return all;
}

Pairs pairs_in(const Measurer& measurer, const Sides& sides, const Counts& counts) {
    const auto& records = measurer.records();
    const bool is_remote = measurer.config().recipe.runner == config::Runner::remote;
    auto found = (is_remote ? pairs_by_machine : pairs_by_turn)(records, sides, counts);
    for (auto& pair : found.pairs) {
        pair.builds = {records.build_of(*pair.runs[0][0]), records.build_of(*pair.runs[1][0])};
    }
    return found;
}

std::vector<double> differences_on(const analysis::Scale& scale, std::span<const PairValues> pairs) {
    std::vector<double> differences(pairs.size());
    std::ranges::transform(pairs, differences.begin(),
                           [&](const PairValues& pair) { return pair.difference_on(scale); });
    return differences;
}

BuildPairs::BuildPairs(const analysis::Scale& scale, std::span<const PairValues> pairs) {
    for (auto first = pairs.begin(); first != pairs.end();) {
        const auto end =
            std::find_if(first, pairs.end(), [&](const PairValues& pair) { return pair.builds != first->builds; });
        const auto differences = differences_on(scale, {first, end});
        means.push_back(median(differences));
        on_latest = differences.size();
        first = end;
    }
}

/// More runs sharpen a visit, and leave it further in time from its neighbours. Where builds take any time, there
/// are at least two, since the first run after a build is often slow.
std::size_t runs_a_visit(double build_cost) {
    constexpr double most = 4;
    return static_cast<std::size_t>(std::min(most, std::floor(std::sqrt(build_cost) + 1)));
}

Round next_pair(const Measurer& measurer, Check check, const PairPlan& plan) {
    const auto& [visit_runs, jobs, most_runs, stays] = plan;
    const auto& recipe = measurer.config().recipe;
    Round round;
    if (recipe.keep_builds && recipe.runner == config::Runner::remote && jobs > 1) {
        while (round.tasks.size() + 2 <= std::min(jobs, most_runs)) {
            round.tasks.insert(round.tasks.end(), {{check.before}, {check.after}});
        }
    } else if (recipe.keep_builds || check.before == check.after) {
        while (round.tasks.size() < (recipe.runner == config::Runner::slurm ? std::min(jobs, most_runs / 2) : 1)) {
            round.tasks.push_back(toss(check, measurer.records().rounds.size(), round.tasks.size())
                                      ? std::vector{check.before, check.after}
                                      : std::vector{check.after, check.before});
        }
    } else {
        round.tasks.emplace_back(std::min(most_runs, visit_runs),
                                 measurer.is_built(check.before) == stays ? check.before : check.after);
    }
    round.check = std::move(check);
    return round;
}

} // namespace regress::bisect
