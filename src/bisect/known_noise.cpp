#include "bisect/known_noise.h"

#include "config/bisection.h"
#include "stats/robust.h"
#include "stats/shares.h"

#include <algorithm>
#include <numbers>
#include <utility>

namespace regress::bisect {
namespace {

using stats::real;
using stats::Spread;
using stats::spread_of;
using stats::square;
using Values = std::vector<double>;

/// For each segment, its visits: unbroken stretches of one build's runs.
std::vector<std::vector<Values>> visits_in(const TestRuns& test, const Cuts& cuts) {
    std::vector<std::vector<Values>> segments(cuts.size() + 1);
    const stats::RunValue* previous = nullptr;
    for (const auto& run : test.runs) {
        auto& visits = segments[stats::segment_of(run.position, cuts)];
        if (previous == nullptr || previous->position != run.position || previous->build != run.build) {
            visits.emplace_back();
        }
        visits.back().push_back(run.value);
        previous = &run;
    }
    return segments;
}

/// Failures may come in spells too, and then like visits differ by more than chance would have them (Pearson's
/// estimate of the dispersion).
KnownNoise noise_of_shares(const std::vector<std::vector<Values>>& segments) {
    Spread dispersion{1, 2};
    double count = 0;
    for (const auto& visits : segments) {
        stats::Strikes all;
        for (const auto& visit : visits) {
            std::ranges::for_each(visit, [&](double value) { all.add(value); });
        }
        count += real(visits.size());
        const double by_chance = all.share() * (1 - all.share());
        if (by_chance > 0 && visits.size() > 1) {
            double squares = 0;
            for (const auto& visit : visits) {
                squares += real(visit.size()) * square(stats::mean(visit) - all.share()) / by_chance;
            }
            dispersion = dispersion.with({squares / real(visits.size() - 1), real(visits.size() - 1)});
        }
    }
    return {{std::max(1.0, dispersion.variance) / 4, dispersion.degrees}, count};
}

/// The runs of each build, in the order of their commits.
std::vector<Values> builds_in(const TestRuns& test) {
    std::map<std::pair<std::size_t, std::size_t>, Values> by_build;
    for (const auto& run : test.runs) {
        by_build[{run.position, run.build}].push_back(run.value);
    }
    std::vector<Values> builds;
    for (auto& [build, values] : by_build) {
        builds.push_back(std::move(values));
    }
    return builds;
}

/// For each run, how many more of its build were then worth making; below 0 if it was not itself.
std::vector<double> runs_left_of_build(const TestRuns& test) {
    const double most = test.has_luck ? luck_of(test).runs_worth_making : INFINITY;
    std::map<std::size_t, double> made;
    std::vector<double> left;
    for (const auto& run : test.runs) {
        left.push_back(most - ++made[run.build]);
    }
    return left;
}

} // namespace

Spread noise_of_runs(const TestRuns& test) {
    Values repeats;
    for (const auto& values : builds_in(test)) {
        // The first run after a build is often slow, so it is left out where two others can stand in.
        for (std::size_t i = values.size() > 2 ? 2 : 1; i < values.size(); ++i) {
            repeats.push_back((values[i] - values[i - 1]) / std::numbers::sqrt2);
        }
    }
    return {square(stats::clipped_rms(repeats)), real(repeats.size())};
}

KnownNoise noise_between_visits(const TestRuns& test, const Cuts& cuts) {
    const auto segments = visits_in(test, cuts);
    if (test.is_share) {
        return noise_of_shares(segments);
    }
    Spread between;
    double count = 0;
    for (const auto& visits : segments) {
        Values bests;
        for (const auto& visit : visits) {
            bests.push_back(test.worse > 0 ? std::ranges::min(visit) : std::ranges::max(visit));
        }
        between = between.with(spread_of(bests));
        count += real(visits.size());
    }
    const Spread past = test.past_noise ? Spread{square(*test.past_noise), degrees_of_history} : Spread{};
    auto known = past.with(between);
    // A history has seen the luck of many builds. Without one, a few that happened to agree do not rule it out.
    const double luck = test.has_luck && !test.past_noise ? stats::usual_luck.variance : 0;
    known.variance =
        std::max({known.variance, between.variance, noise_of_runs(test).variance, luck, square(test.least / 16)});
    return {known, count + (test.past_noise ? real(config::Bisection::results_behind_noise) : 0)};
}

Luck luck_of(const TestRuns& test) {
    // Neighbours that differ by more than this many times the usual luck have a culprit or a spell between them.
    constexpr double farthest = 6;
    // A build's runs are worth making until they give its level this many times more exactly than its luck does.
    constexpr double finer_than_luck = 2;
    Values squares;
    Values shares_of_noise;
    std::optional<double> previous;
    for (const auto& values : builds_in(test)) {
        shares_of_noise.push_back(1 / real(values.size()));
        const double middle = median(values);
        if (const auto before = std::exchange(previous, middle)) {
            squares.push_back(square(middle - *before));
        }
    }
    const double within = noise_of_runs(test).variance;
    // The largest difference is taken to be the change.
    std::ranges::sort(squares);
    do {
        squares.resize(std::max<std::size_t>(1, squares.size()) - 1);
    } while (!squares.empty() && squares.back() > square(farthest) * stats::usual_luck.variance);
    // Each night builds anew, so luck is no larger than the history's noise.
    auto usual = stats::usual_luck;
    usual.variance = std::min(usual.variance, square(test.past_noise.value_or(INFINITY)));
    // Builds tell less of their luck, the more their runs hide it.
    const double from_runs = within * stats::mean(shares_of_noise);
    const double told = stats::usual_luck.variance / (stats::usual_luck.variance + from_runs);
    const auto luck = usual.with({std::max(0.0, stats::mean(squares) / 2 - from_runs), told * real(squares.size())});
    return {luck, std::floor(1 + square(finer_than_luck) * within / std::max(luck.variance, 1e-12))};
}

Evidence within_luck(Evidence evidence) {
    for (auto& test : evidence.tests) {
        const auto left = runs_left_of_build(test);
        std::vector<stats::RunValue> kept;
        double pause = 0;
        for (std::size_t i = 0; i < left.size(); ++i) {
            pause += test.runs[i].pause;
            if (left[i] >= 0) {
                kept.emplace_back(test.runs[i]).pause = std::exchange(pause, 0);
            }
        }
        test.runs = std::move(kept);
    }
    return evidence;
}

std::set<std::size_t> spent_builds(const TestRuns& test) {
    const auto left = runs_left_of_build(test);
    std::set<std::size_t> spent;
    for (std::size_t i = 0; i < left.size(); ++i) {
        if (left[i] > 0) {
            spent.erase(test.runs[i].position);
        } else {
            spent.insert(test.runs[i].position);
        }
    }
    return spent;
}

} // namespace regress::bisect
