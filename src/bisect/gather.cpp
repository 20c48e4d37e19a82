#include "bisect/gather.h"

#include "bisect/known_noise.h"
#include "stats/distributions.h"
#include "stats/robust.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

// With no threshold, the change being chased is taken to be at least this share of what the ends first show.
constexpr double seen_share = 0.25;

// A cluster's next job may wait for any time, counted here in runs.
constexpr double pause_between_jobs = 100;

void set_sizes(TestRuns& test, Key key, const analysis::Scale& scale, const Range& range,
               const config::Bisection& config, const SearchOptions& options) {
    constexpr std::size_t first_runs = 2;
    constexpr double finest = 1e-4;
    auto ends = test.values_at_ends(range.last);
    // No search finds what is far below the noise. The guess moves in doublings, since a new one starts every fit
    // again.
    const double spread = std::sqrt((stats::variance(ends[0]) + stats::variance(ends[1])) / 2);
    const double findable = spread > 0 ? std::exp2(std::floor(std::log2(spread))) : 0;
    std::ranges::for_each(ends, [&](std::vector<double>& end) { end.resize(std::min(end.size(), first_runs)); });
    // The closest pair of runs, so that one spike cannot set the scale.
    const double seen = std::max(std::ranges::min(ends[1]) - std::ranges::max(ends[0]),
                                 std::ranges::min(ends[0]) - std::ranges::max(ends[1]));
    const auto policy = options.settings.policy(*key);
    test.least = std::max(finest, std::log1p(config.threshold.value_or(policy.min_effect)));
    if (options.means.contains(key)) {
        // A mean may be too noisy for a small change ever to be ruled out.
        test.least = std::max(test.least, seen_share * std::abs(options.means.at(key)));
    }
    test.threshold = config.threshold ? test.least : std::max({test.least, seen_share * seen, findable});
    test.worse = policy.better == Better::lower ? 1 : -1;
    if (const auto noise = config.noise.find(key->benchmark); noise != config.noise.end() && scale.is_logarithmic()) {
        test.past_noise = noise->second;
    }
    if (range.chased.contains(key)) {
        test.expected = range.chased.at(key);
        test.direction = std::copysign(1, *test.expected);
        test.least = test.threshold = std::max(finest, std::abs(*test.expected) / 2);
    } else if (range.is_whole) {
        if (const auto detail = config.details.find(key->benchmark);
            detail != config.details.end() && detail->second > -1 && scale.is_logarithmic()) {
            test.expected = std::log1p(detail->second);
        }
        if (config.direction != config::Direction::both) {
            test.direction = config.direction == config::Direction::increase ? 1 : -1;
        }
    }
}

void set_sizes_of_share(TestRuns& test, const Gauge& gauge, const config::Bisection& config) {
    // Ruling out a share takes runs in proportion to its inverse: about 17 of each end for this one.
    constexpr double least_share = 0.15;
    test.is_share = true;
    test.least = test.threshold = least_share;
    if (gauge.usual || config.direction != config::Direction::both) {
        test.direction = gauge.usual || config.direction == config::Direction::increase ? 1 : -1;
    }
}

/// Only a search of everything that the config asks for looks for outliers, and a config that says how far its tests
/// moved is likely of their levels. Runs on different nodes and cores differ by too much to have a usual band.
Sought sought_in(const Range& range, const config::Bisection& config, const SearchOptions& options) {
    const auto& recipe = config.recipe;
    const bool is_first = range.is_whole && range.chased.empty() && range.tests.empty() && options.means.empty() &&
                          options.bands.empty() && !options.has_tried_outliers;
    if (!is_first || recipe.only_counts() || recipe.measures == std::set{config::Measure::failure}) {
        return Sought::level;
    }
    if (config.is_of_noise) {
        return Sought::share;
    }
    if (recipe.runs_in_pairs()) {
        return Sought::level;
    }
    return config.details.empty() ? Sought::either : Sought::likely_level;
}

using RunsByKey = std::map<Key, std::vector<stats::RunValue>, decltype(&key_less)>;

/// The clock counts runs, and builds at what they cost. It reads the same however many runs follow.
RunsByKey runs_by_key(const Records& records, const Range& range, const SearchOptions& options, bool only_duets) {
    RunsByKey by_key(key_less);
    std::map<Key, std::pair<double, const RunRecord*>> latest;
    const auto runs = records.in_order();
    const auto is_selected = records.rounds_of(range.tests);
    auto build = records.builds.begin();
    double clock = 0;
    for (const auto* run : runs) {
        for (++clock; build != records.builds.end() && build->round <= run->round; ++build) {
            clock += options.build_cost.value_or(build->seconds / std::max(1e-3, runs[0]->seconds));
        }
        const auto position = (only_duets && run->node.empty()) || !is_selected(run->round)
                                  ? std::nullopt
                                  : range.position_of(run->revision);
        const auto made_by = records.build_of(*run);
        const auto& figures = options.means.empty() ? run->results : run->means;
        for (const auto& [key, value] : std::span(figures).first(position ? figures.size() : 0)) {
            const auto [then, other] = std::exchange(latest[key], {clock, run});
            double pause = clock - then;
            if (other != nullptr && !run->node.empty() && (other->round != run->round || other->task != run->task)) {
                pause = other->node == run->node ? pause_between_jobs : INFINITY;
            }
            by_key[key].push_back(
                {value, position.value_or(0), pause, static_cast<std::size_t>(run - records.runs.data()), made_by});
        }
    }
    return by_key;
}

/// Whether every commit's runs agree far more closely than the change being chased.
bool repeats_exactly(const TestRuns& test) {
    constexpr double close_share = 1.0 / 16;
    std::map<std::size_t, double> firsts;
    return std::ranges::all_of(test.runs, [&](const stats::RunValue& run) {
        return std::abs(firsts.try_emplace(run.position, run.value).first->second - run.value) <
               close_share * test.threshold;
    });
}

/// Every run of the two sides counts, whether or not it is in a pair.
Contrast contrast_of_shares(const TestRuns& test, const Gap& gap, const Records& records, const Counts& counts) {
    Contrast contrast;
    auto& [before, after] = contrast.strikes;
    for (const auto& run : test.runs) {
        if ((run.position == gap.after || run.position == gap.last) && counts(records.runs[run.serial].round)) {
            (run.position == gap.last ? after : before).add(run.value);
        }
    }
    contrast.before = before.share();
    contrast.change = stats::difference_of(before, after);
    contrast.pairs = std::min(before.runs, after.runs);
    return contrast;
}

/// A step that the nights have shown on builds of their own needs only the usual interval. A search may try many
/// others, each chosen because its builds differed, so those are held to a tenth of its risk.
Contrast::Builds contrast_of_builds(const TestRuns& test, const BuildPairs& builds) {
    const auto change = stats::across_builds(builds.means, luck_of(test).spread);
    const bool is_expected = test.expected && change.value / *test.expected > 0.5;
    return {change, stats::student_quantile(is_expected ? 0.975 : 0.9975, change.degrees) * change.error,
            builds.is_spent()};
}

/// For each test, what the pairs of a gap's two sides show.
std::vector<Contrast> contrasts_of(const Pairs& pairs, const Gap& gap, const Counts& counts, const RangeState& state,
                                   const Measurer& measurer) {
    std::vector<Contrast> contrasts;
    for (std::size_t i = 0; i < state.keys.size(); ++i) {
        const auto& test = state.evidence.tests[i];
        if (test.is_share) {
            contrasts.push_back(contrast_of_shares(test, gap, measurer.records(), counts));
            continue;
        }
        const auto& scale = state.scales[i];
        const auto own = pairs.of(state.gauges[i]);
        std::vector<double> befores(own.size());
        std::ranges::transform(own, befores.begin(), [&](const PairValues& pair) { return scale.to(pair.values[0]); });
        contrasts.push_back({median(befores), stats::trimmed_mean(differences_on(scale, own), pairs.weight),
                             pairs.weight * stats::real(own.size())});
        if (test.has_luck && measurer.config().recipe.keep_builds && !own.empty()) {
            contrasts.back().builds = contrast_of_builds(test, BuildPairs(scale, own));
        }
    }
    return contrasts;
}

/// Settles an attempt's bets. Pairs that share a visit with their neighbours count half in a bet on the sign. A bet on
/// the size takes every second one whole, so that two visits can be enough.
void settle_bets(Confirmation& attempt, const Pairs& pairs, const RangeState& state, const Records& records,
                 const Check& first) {
    const auto& gauge = state.gauges[attempt.test];
    const auto own = pairs.of(gauge);
    attempt.pairs = own.size();
    double worth = 0;
    stats::Bet bet;
    for (std::size_t i = 0; i < own.size(); ++i) {
        const auto& pair = own[i];
        bet = records.rounds[pair.round].check.value_or(first).bet;
        const double weight = bet.most > 0 && pairs.weight < 1 ? stats::real((i + 1) % 2) : pairs.weight;
        const double difference = gauge.is_share() ? stats::evened(pair.values[1]) - stats::evened(pair.values[0])
                                                   : pair.difference_on(state.scales[attempt.test]);
        attempt.log_winnings += weight * stats::log_return(bet, difference);
        worth += weight;
    }
    // A few pairs cannot show their own spread. Their interval follows from the distribution that the bet stated before
    // they were run, so that it agrees with the test.
    if (bet.most > 0 && !gauge.is_share() && worth > 0) {
        auto& contrast = attempt.contrasts[attempt.test];
        contrast.narrow({contrast.change.value, bet.noise / std::sqrt(worth), stats::Bet::degrees});
    }
}

bool is_same_attempt(const Round& round, const Check& check) {
    return round.check && round.compares({check.before, check.after}) && round.check->test == check.test;
}

/// An attempt is an unbroken stretch of rounds. Its runs count for no later attempt, which they helped to choose.
void add_confirmations(RangeState& state, const Measurer& measurer, const Range& range) {
    const auto& rounds = measurer.records().rounds;
    const auto is_selected = measurer.records().rounds_of(range.tests);
    for (std::size_t first = 0, end = 1; first < rounds.size(); first = end++) {
        const auto& check = rounds[first].check;
        if (!check || check->test.empty() || !is_selected(first)) {
            continue;
        }
        while (end < rounds.size() && is_same_attempt(rounds[end], *check)) {
            ++end;
        }
        const auto after = range.position_of(check->before);
        const auto last = range.position_of(check->after);
        const auto key = std::ranges::find(state.keys, check->test, [](Key one) { return identity(*one); });
        if (!after || !last || key == state.keys.end()) {
            continue;
        }
        const Counts is_own = [&](std::size_t round) { return round >= first && round < end; };
        const auto pairs = pairs_in(measurer, {check->before, check->after}, is_own);
        Confirmation attempt{.gap = {*after, *last},
                             .test = static_cast<std::size_t>(key - state.keys.begin()),
                             .direction = std::copysign(1, check->bet.expected),
                             .contrasts = contrasts_of(pairs, {*after, *last}, is_own, state, measurer),
                             .is_running = end == rounds.size()};
        settle_bets(attempt, pairs, state, measurer.records(), *check);
        state.evidence.confirmations.push_back(std::move(attempt));
    }
}

} // namespace

Counts checks_in(const Records& records, const Range& range) {
    return [&records, is_selected = records.rounds_of(range.tests)](std::size_t round) {
        return records.rounds[round].check && is_selected(round);
    };
}

RangeState gather(const Measurer& measurer, const Range& range, const SearchOptions& options) {
    const auto& records = measurer.records();
    RangeState state{{.last = range.last,
                      .prior = range.prior,
                      .sought = sought_in(range, measurer.config(), options),
                      .needs_proof = range.needs_proof}};
    const auto note_failure = [&](const auto& record) {
        const auto position = record.failure.empty() ? std::nullopt : range.position_of(record.revision);
        if (position && records.failure_of(record.revision)) {
            state.evidence.broken.insert(*position);
        }
    };
    std::ranges::for_each(records.builds, note_failure);
    std::ranges::for_each(records.runs, note_failure);
    for (const auto& build : records.builds) {
        if (const auto position = build.artifacts.empty() ? std::nullopt : range.position_of(build.revision)) {
            state.evidence.artifacts[*position] = build.artifacts;
        }
    }
    for (auto& [key, runs] : runs_by_key(records, range, options, measurer.config().recipe.duet)) {
        const auto policy = options.settings.policy(*key);
        const auto band = options.bands.find(key);
        const Gauge gauge{key, policy.better, band == options.bands.end() ? std::nullopt : std::optional(band->second)};
        if (std::ranges::count(runs, 0, &stats::RunValue::position) == 0 ||
            std::ranges::count(runs, range.last, &stats::RunValue::position) == 0 ||
            !(range.chased.empty() || range.chased.contains(gauge.shown())) ||
            !(options.bands.empty() || gauge.usual) ||
            (options.means.empty() ? policy.ignore : !options.means.contains(key))) {
            continue;
        }
        std::vector<double> values(runs.size());
        std::ranges::transform(runs, values.begin(), &stats::RunValue::value);
        const analysis::Scale scale(gauge.is_share() ? std::vector{0.0, 1.0} : values, Better::lower);
        for (auto& run : runs) {
            run.value = scale.to(gauge.read(run.value));
        }
        TestRuns test{std::move(runs)};
        if (gauge.is_share()) {
            set_sizes_of_share(test, gauge, measurer.config());
        } else {
            set_sizes(test, key, scale, range, measurer.config(), options);
            test.is_exact = key->metric == "instructions" && repeats_exactly(test);
            test.has_luck = has_luck(key, measurer.config().recipe);
        }
        state.evidence.tests.push_back(std::move(test));
        state.keys.push_back(gauge.shown());
        state.gauges.push_back(gauge);
        state.scales.push_back(scale);
    }
    const auto is_check = checks_in(records, range);
    state.evidence.ends = contrasts_of(pairs_in(measurer, {range.at(0), range.at(range.last)}, is_check),
                                       {0, range.last}, is_check, state, measurer);
    add_confirmations(state, measurer, range);
    return state;
}

} // namespace regress::bisect
