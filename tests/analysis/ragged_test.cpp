// Properties of `nightly`, `detect` and `backtest` on drawn histories that are as untidy as real ones.
#include "analysis/levels/detect.h"
#include "analysis/nightly/backtest.h"
#include "analysis/nightly/nightly.h"
#include "analysis/views/causes.h"
#include "simulation.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <set>

using namespace regress;
using namespace regress::simulation;

namespace {

struct Planted {
    Key key = nullptr;
    std::size_t run = 0;
};

struct Ragged {
    History history;
    std::set<Key> pooled;
    std::vector<Planted> regressions; ///< large, lasting, and with enough results on both sides
};

/// `kinds` has each run's kind of machine, or -1 where the machine did not take part.
void add_series(Ragged& ragged, Random& random, Key key, std::span<const int> kinds, std::size_t commit) {
    const bool is_count = key->unit == "count";
    const std::array offsets{1.0, uniform(random, 0.8, 1.25), uniform(random, 0.8, 1.25)};
    const std::size_t period = chance(random, 0.15) ? 4 : 1;
    const std::size_t first = chance(random, 0.2) ? random() % kinds.size() : 0;
    const double noise = is_count ? 0 : uniform(random, 0.002, 0.03);
    const double factor = chance(random, 0.3) ? std::exp(uniform(random, 0.7, 5)) : 1;
    const bool has_zeros = factor == 1 && chance(random, 0.2);
    const std::size_t zero_from = random() % kinds.size();
    Series series{key};
    std::array<std::size_t, 2> results{};
    for (auto run = first; run < kinds.size(); run += period) {
        if (kinds[run] < 0 || chance(random, 0.05)) {
            continue;
        }
        double value =
            100 * (is_count ? 1 : offsets[static_cast<std::size_t>(kinds[run])]) * std::exp(noise * normal(random));
        value *= (run >= commit ? factor : 1) * (!is_count && chance(random, 0.02) ? 1.3 : 1);
        const auto status = chance(random, 0.02) ? Status::failed : Status::ok;
        series.points.push_back({.value = has_zeros && run >= zero_from && run < zero_from + 6 ? 0 : value,
                                 .run = RunIndex(run),
                                 .status = status});
        results[run >= commit ? 1 : 0] += status == Status::ok ? 1 : 0;
    }
    if (!is_count && std::ranges::max(kinds) > 0) {
        ragged.pooled.insert(key);
    }
    if (factor > 1 && std::min(results[0], results[1]) >= 6) {
        ragged.regressions.push_back({key, commit});
    }
    if (!series.points.empty()) {
        ragged.history.series.push_back(std::move(series));
    }
}

Ragged draw(unsigned seed) {
    Random random(seed);
    Ragged ragged;
    const std::size_t runs = 1 + random() % 70;
    for (std::size_t run = 0; run < runs; ++run) {
        // Now and then a commit is measured again, or late.
        ragged.history.runs.push_back(
            {.commit =
                 fmt::format("c{}", run - (chance(random, 0.1) ? std::min<std::size_t>(run, 1 + random() % 3) : 0))});
    }
    const std::size_t commit = random() % runs;
    for (std::size_t machine = 0, machines = 1 + random() % 3; machine < machines; ++machine) {
        const double attendance = uniform(random, 0.4, 1.3);
        const std::size_t pool = chance(random, 0.3) ? 3 : 1;
        std::vector<int> kinds(runs);
        std::ranges::generate(kinds,
                              [&] { return chance(random, attendance) ? static_cast<int>(random() % pool) : -1; });
        for (std::size_t b = 0, benchmarks = 1 + random() % 12; b < benchmarks; ++b) {
            const auto* key = intern({fmt::format("b{}", b),
                                      "time",
                                      {{"machine", fmt::format("m{}", machine)}},
                                      b % 6 == 5 ? "count" : "s"});
            add_series(ragged, random, key, kinds, chance(random, 0.7) ? commit : random() % runs);
        }
    }
    std::ranges::sort(ragged.history.series, key_less, &Series::key);
    return ragged;
}

/// In a pool, a figure also rests on other kinds' results, put as its own kind would have given them. So it may miss
/// that kind's few results by their noise, or by a spike.
bool lies_within(double figure, const std::vector<Point>& points, bool is_pooled) {
    const double slack = is_pooled ? 1.3 : 1;
    const auto [low, high] = std::ranges::minmax_element(points, {}, &Point::value);
    return !points.empty() && low->value / slack <= figure && figure <= high->value * slack;
}

void check_figures(const Episode& episode, RunIndex run, const analysis::Results& results,
                   const std::set<Key>& pooled) {
    CHECK((episode.start_run <= episode.onset_run && episode.onset_run <= episode.end_run && episode.end_run <= run));
    CHECK((episode.probability >= 0 && episode.probability <= 1));
    if (episode.is_of_level()) {
        CAPTURE(label(*episode.key));
        const bool is_pooled = pooled.contains(episode.key) || episode.grounds.is_pool;
        const auto later = results(episode.key, episode.start_run + 1, run, SIZE_MAX);
        CHECK(lies_within(episode.move.before, results(episode.key, {}, episode.end_run - 1, SIZE_MAX), is_pooled));
        CHECK(lies_within(episode.move.after, later, is_pooled));
        CHECK(lies_within(episode.now.value_or(episode.move.after), later, is_pooled));
    }
}

void check_history(unsigned seed) {
    CAPTURE(seed);
    const auto ragged = draw(seed);
    const auto& history = ragged.history;
    const auto results = analysis::results_in(history);
    const auto listing =
        analysis::judge(history, {.settle_after = 1e9}, [&](RunIndex run, const std::vector<SignalView>& signals) {
            for (const auto& signal : signals) {
                CHECK(signal.start_run <= signal.end_run);
                std::ranges::for_each(signal.episodes, [&](const Episode& episode) {
                    check_figures(episode, run, results, ragged.pooled);
                });
            }
        });
    for (const auto& planted : ragged.regressions) {
        CAPTURE(label(*planted.key));
        CHECK(std::ranges::count_if(listing.signals, [&](const SignalView& signal) {
                  return signal.is_open && signal.certain &&
                         std::ranges::any_of(signal.episodes, [&](const Episode& episode) {
                             return episode.key == planted.key && episode.stands() && episode.is_of_level() &&
                                    episode.move.change > 0.4 && episode.start_run < planted.run &&
                                    planted.run <= episode.end_run;
                         });
              }) == 1);
    }
    const auto findings = analysis::detect(history, {}, analysis::Detail::chart);
    for (const auto& series : findings) {
        const auto points = results(series.key, {}, RunIndex::last(), SIZE_MAX);
        CHECK(std::ranges::all_of(series.chart.levels, [&](const Chart::Level& level) {
            return lies_within(level.value, points, ragged.pooled.contains(series.key));
        }));
    }
    for (const auto& cause : analysis::causes_of(history, findings, {})) {
        std::ranges::for_each(cause.episodes, [&](const Episode& episode) {
            check_figures(episode, history.newest(), results, ragged.pooled);
        });
    }
}

} // namespace

TEST_CASE("on ragged histories every figure lies within its results, and each large step is in one open signal") {
    for (unsigned seed = 0; seed < 25; ++seed) {
        check_history(seed);
        const auto steps = analysis::backtest(draw(seed).history, {}).plain_steps;
        CHECK(std::ranges::all_of(
            steps, [](const PlainStep& step) { return step.told_run.value_or(RunIndex::last()) > step.previous_run; }));
    }
}

TEST_CASE("the same on many more" * doctest::test_suite("simulation")) {
    for (unsigned seed = 25; seed < 600; ++seed) {
        check_history(seed);
    }
}
