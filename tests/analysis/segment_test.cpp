#include "analysis/levels/segment.h"

#include "made_up.h"
#include "model/conditions.h"

#include <doctest/doctest.h>

using namespace regress;
using namespace regress::made_up;
using analysis::Segmentation;
using doctest::Approx;
using simulation::normal;
using simulation::Random;

namespace {

using Places = std::vector<std::size_t>;

Places onsets_in(const Segmentation& series) {
    Places onsets;
    for (const auto& change : series.changes) {
        onsets.push_back(change.episode.onset_run);
    }
    return onsets;
}

Places outliers_in(const Segmentation& series) {
    Places outliers;
    for (std::size_t i = 0; i < series.results.size(); ++i) {
        if (series.is_outlier[i]) {
            outliers.push_back(series.results[i].run);
        }
    }
    return outliers;
}

Episode episode_at(const Segmentation& series, std::size_t change) {
    REQUIRE(change < series.changes.size());
    return series.changes[change].episode;
}

Episode only_episode(const Segmentation& series) {
    REQUIRE(series.changes.size() == 1);
    return series.changes[0].episode;
}

} // namespace

TEST_CASE("before and after are medians, and the interval is Student's") {
    const auto episode = only_episode(segmented({10, 10.2, 9.9, 10.1, 9.8, 13, 13.2, 12.9}, {step_at(5)}));
    CHECK(std::pair(episode.move.before, episode.move.after) == std::pair(10.0, 13.0));
    // From SciPy: exp(log 1.3 ± t.ppf(0.975, 6) × 1.2533 × s × sqrt(1/5 + 1/3)) - 1, where s² is the residuals' sum of
    // squares over 6 × 0.9776.
    const auto interval = episode.move.interval.value_or(std::array{0.0, 0.0});
    CHECK(interval[0] == Approx(0.25748).epsilon(1e-4));
    CHECK(interval[1] == Approx(0.34395).epsilon(1e-4));
}

TEST_CASE("a level that followed soon is no part of a step") {
    const auto series = segmented({10, 10.1, 10, 9.9, 20, 20.1, 19.9, 12, 12.1, 12, 11.9, 12}, {step_at(4)});
    CHECK(episode_at(series, 0).move.after == 20);
}

TEST_CASE("in a pool the figures are of one kind of machine, or of all if none ran on both sides") {
    const Values values{10, 15, 10, 15, 10, 15, 11, 16.5, 16.5, 16.5};
    Benchmark benchmark(values);
    SUBCASE("one kind") {
        benchmark.kind_of = [&](RunIndex run) { return values[run] > 12 ? 1U : 0U; };
        const auto episode = only_episode(benchmark.segmented({step_at(6)}));
        CHECK(episode.move.before == Approx(15));
        CHECK(episode.move.after == Approx(16.5));
    }
    SUBCASE("all") {
        benchmark.kind_of = [](RunIndex run) { return run >= 6U ? 1U : 0U; };
        auto proposal = step_at(6);
        proposal.expected = std::log(16.5 / 12.5);
        CHECK(only_episode(benchmark.segmented({proposal})).move.after == 16.5);
    }
}

TEST_CASE("a step that came in two parts is two changes, each with its own part") {
    const auto series = segmented({10, 10.1, 10, 9.9, 10, 13.5, 20, 20.1, 19.9}, {step_at(6)});
    REQUIRE(series.changes.size() == 2);
    CHECK(series.changes[0].episode.move.change == Approx(0.35));
    CHECK(series.changes[1].episode.start_run == RunIndex(5));
    CHECK(series.changes[1].episode.move.before == 13.5);
}

TEST_CASE("a result between two levels that the series' spikes could explain is no change of its own") {
    const Values values{10, 10.1, 10, 14, 10, 9.9, 10, 10.1, 10, 13.5, 20, 20.1, 19.9};
    CHECK(only_episode(segmented(values, {step_at(10)})).move.change == Approx(1));
}

TEST_CASE("a plain step is placed by the results, wherever the model put it") {
    const auto episode = only_episode(segmented({10, 10.1, 10, 9.9, 10, 10.3, 20, 20.1, 19.9}, {step_at(5)}));
    CHECK(Places{episode.start_run, episode.onset_run, episode.end_run} == Places{5, 6, 6});
}

TEST_CASE("results that stand apart together are a level, though none was proposed") {
    const auto series = segmented(stretches({{30, 1}, {3, 104}}));
    const auto episode = only_episode(series);
    CHECK(episode.onset_run == RunIndex(30));
    CHECK(episode.move.before == Approx(1));
    CHECK(episode.move.after == Approx(104));
    CHECK(outliers_in(series).empty());
}

TEST_CASE("a short level shows though it is within the noise of the whole history") {
    auto values = stretches({{44, 1}});
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = std::pow(values[i], 0.2) * (i >= 30 && i < 38 ? 0.965 : 1);
    }
    CHECK(onsets_in(segmented(values)) == Places{30, 38});
}

TEST_CASE("one or two results apart are outliers and no level, even where one was proposed") {
    const auto two = segmented(stretches({{15, 1}, {2, 4}, {15, 1}}));
    CHECK(two.changes.empty());
    CHECK(outliers_in(two) == Places{15, 16});
    const auto one = segmented(stretches({{15, 1}, {1, 4}, {15, 1}}), {step_at(15), step_at(16)});
    CHECK(one.levels.size() == 1);
    CHECK(outliers_in(one) == Places{15});
}

TEST_CASE("a step that was proposed a few results off goes where the results have it") {
    for (const std::size_t proposed : {11U, 14U, 15U, 16U, 19U}) {
        CAPTURE(proposed);
        CHECK(onsets_in(segmented(stretches({{15, 1}, {15, 4}}), {step_at(proposed)})) == Places{15});
    }
}

TEST_CASE("a proposal that the results do not show is dropped") {
    auto rise = step_at(15);
    rise.expected = 0.2;
    const auto flat = segmented(stretches({{30, 1}}), {rise});
    CHECK(flat.changes.empty());
    CHECK(flat.levels.size() == 1);
    const auto stepped = segmented(stretches({{30, 1}, {30, 1.2}}), {rise, step_at(30)});
    CHECK(onsets_in(stepped) == Places{30});
    CHECK(stepped.proposals == std::vector<Places>{{1}});
}

TEST_CASE("a short history that rises sixtyfold and comes back has its rise") {
    const auto episode = episode_at(segmented({4.8, 326, 320, 340, 292, 5.4}), 0);
    CHECK(episode.onset_run == RunIndex(1));
    CHECK(episode.move.before == 4.8);
    CHECK(episode.move.after == Approx(320).epsilon(0.02));
}

TEST_CASE("one bad first or last night is an outlier and no level") {
    for (const double factor : {0.8, 1.3}) {
        CAPTURE(factor);
        const auto first = segmented(stretches({{1, factor}, {30, 1}}), {step_at(1)});
        CHECK(first.levels.size() == 1);
        CHECK(outliers_in(first) == Places{0});
        const auto last = segmented(stretches({{30, 1}, {1, factor}}), {step_at(30)});
        CHECK(last.levels.size() == 1);
        CHECK(outliers_in(last) == Places{30});
    }
}

TEST_CASE("the last result is a level of its own if the forward detector answers for it, or it is an exact count") {
    auto young = step_at(30);
    young.may_be_young = true;
    CHECK(onsets_in(segmented(stretches({{30, 1}, {1, 1.3}}), {young})) == Places{30});
    const auto count = only_episode(Benchmark({7, 7, 7, 7, 7, 7, 9}, "count").segmented());
    CHECK(std::pair(count.move.before, count.move.after) == std::pair(7.0, 9.0));
}

TEST_CASE("a ramp is one drift, whose levels follow it, though steps were proposed in it too") {
    auto values = stretches({{100, 1}});
    for (std::size_t i = 30; i < values.size(); ++i) {
        values[i] *= std::pow(1.3, static_cast<double>(std::min<std::size_t>(i, 70) - 30) / 40);
    }
    const analysis::Proposal drift{.kind = Kind::drift,
                                   .start_run = RunIndex(29),
                                   .onset_run = RunIndex(30),
                                   .end_run = RunIndex(70),
                                   .expected = std::log(1.3)};
    const auto series = segmented(values, {step_at(43), drift, step_at(56)});
    const auto episode = only_episode(series);
    CHECK(episode.kind == Kind::drift);
    CHECK(episode.move.change.value_or(0) == Approx(0.3).epsilon(0.01));
    CHECK(outliers_in(series).empty());
    CHECK(series.noise < 0.015);
    CHECK(segmented(stretches({{100, 1}}), {drift}).changes.empty());
}

TEST_CASE("a rerun of an old commit is no result, but a repeat of the newest is") {
    Benchmark benchmark(stretches({{15, 1}, {6, 2}, {3, 1}, {6, 2}}));
    auto& runs = benchmark.history.runs;
    for (const std::size_t run : {21U, 22U, 23U}) {
        runs[run].commit = runs[run - 15].commit;
    }
    runs[29].commit = runs[28].commit;
    const auto series = benchmark.segmented();
    CHECK(series.results.size() == 27);
    CHECK(onsets_in(series) == Places{15});
    CHECK(outliers_in(series).empty());
}

TEST_CASE("a result that failed has no part in a level") {
    Benchmark benchmark(stretches({{15, 1}, {3, 50}, {15, 2}}));
    for (auto& point : std::span(benchmark.points()).subspan(15, 3)) {
        point.status = Status::failed;
    }
    const auto episode = only_episode(benchmark.segmented());
    CHECK(Places{episode.start_run, episode.end_run} == Places{14, 18});
    CHECK(episode.move.after == 2);
    CHECK(segmented({}).levels.empty());
}

TEST_CASE("the policy says which way is worse, and which is reported") {
    Benchmark benchmark(stretches({{15, 2}, {15, 1}}));
    CHECK_FALSE(only_episode(benchmark.segmented()).move.worse);
    benchmark.policy.better = Better::higher;
    CHECK(only_episode(benchmark.segmented()).move.worse);
    benchmark.policy.direction = config::Direction::increase;
    CHECK(benchmark.segmented().changes.empty());
}

TEST_CASE("a slow host that takes turns makes no change, and hides none") {
    Benchmark benchmark(stretches({{30, 1}, {30, 1.1}}));
    for (auto& point : benchmark.points()) {
        const bool is_slow = point.run % 4 == 3;
        benchmark.history.runs[point.run].environment[host_fact] = is_slow ? "slow" : "usual";
        point.value *= is_slow ? 1.3 : 1;
    }
    const auto series = benchmark.segmented({step_at(30)});
    const auto episode = only_episode(series);
    CHECK(episode.onset_run == RunIndex(30));
    CHECK(episode.move.before == Approx(1).epsilon(0.005));
    CHECK(episode.move.after == Approx(1.1).epsilon(0.005));
    CHECK_FALSE(episode.grounds.follows_host);
    CHECK(outliers_in(series).empty());
}

TEST_CASE("a change has the hosts and clocks of its two levels") {
    Benchmark benchmark(stretches({{15, 1}, {9, 1.4}}));
    for (std::size_t run = 0; run < 24; ++run) {
        benchmark.history.runs[run].environment = {{host_fact, run < 15 ? "old" : "new"},
                                                   {clock_fact, run < 15 ? "1980" : "1410"}};
    }
    const auto grounds = only_episode(benchmark.segmented()).grounds;
    CHECK(grounds.results == 9);
    CHECK(grounds.follows_host);
    CHECK(grounds.clock == std::array{1980.0, 1410.0});
}

TEST_CASE("the end of a short gain knows the level before it") {
    const auto series = segmented(stretches({{30, 1}, {6, 0.5}, {12, 1}}));
    CHECK_FALSE(episode_at(series, 0).grounds.ends);
    CHECK(episode_at(series, 1).grounds.ends == ShortLevel{.before = 1, .results = 6});
}

TEST_CASE("a series' noise is that of its newest results") {
    auto values = stretches({{300, 1}});
    CHECK(segmented(values).noise == Approx(0.01 * std::sqrt(2.0 / 3)).scale(0).epsilon(0.1));
    for (std::size_t i = 0; i < analysis::recent_results; ++i) {
        values.push_back(std::exp(i % 2 == 0 ? 0.06 : -0.06));
    }
    CHECK(segmented(values).noise == Approx(0.06).scale(0).epsilon(0.1));
}

TEST_CASE("noise and intervals agree with the simulated truth, across a step") {
    constexpr int repeats = 200;
    Random random(1);
    for (const double noise : {0.003, 0.03}) {
        CAPTURE(noise);
        double sum = 0;
        int covered = 0;
        for (int repeat = 0; repeat < repeats; ++repeat) {
            Values values;
            for (int run = 0; run < 45; ++run) {
                values.push_back((run < 30 ? 1 : 1.5) * std::exp(noise * normal(random)));
            }
            const auto series = segmented(values, {step_at(30)});
            sum += series.noise;
            const auto interval = episode_at(series, 0).move.interval.value_or(std::array{0.0, 0.0});
            covered += interval[0] <= 0.5 && 0.5 <= interval[1] ? 1 : 0;
        }
        CHECK(sum / repeats == Approx(noise).scale(0).epsilon(0.06));
        CHECK(covered >= repeats * 9 / 10);
    }
}

TEST_CASE("a jump in noise is a change only if the results show one") {
    auto jump = step_at(40);
    jump.kind = Kind::variance;
    jump.expected = 1;
    Random random(1);
    Values steady;
    Values noisier;
    for (int run = 0; run < 70; ++run) {
        const double deviation = 0.01 * normal(random);
        steady.push_back(std::exp(deviation));
        noisier.push_back(std::exp(run < 40 ? deviation : 8 * deviation));
    }
    CHECK(segmented(steady, {jump}).changes.empty());
    const auto episode = only_episode(segmented(noisier, {jump}));
    CHECK(episode.kind == Kind::variance);
    CHECK(episode.move.after == Approx(0.08).scale(0).epsilon(0.4));
}
