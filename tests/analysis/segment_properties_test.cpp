// What holds of any series' levels, whatever its results and whatever was proposed.
#include "analysis/levels/samples.h"
#include "analysis/nightly/follow.h"
#include "analysis/nightly/modes.h"
#include "made_up.h"
#include "model/conditions.h"
#include "support/quantile.h"

#include <doctest/doctest.h>

using namespace regress;
using namespace regress::made_up;
using analysis::Proposal;
using analysis::Segmentation;
using doctest::Approx;
using simulation::chance;
using simulation::normal;
using simulation::Random;
using simulation::uniform;

namespace {

/// With steps, ramps, spikes, and now and then zeros or values below them.
Values draw_values(Random& random, bool is_count) {
    const double noise = is_count ? 0 : uniform(random, 0.001, 0.04);
    const double step_rate = uniform(random, 0, 0.2);
    const bool has_zeros = chance(random, 0.1);
    const double origin = chance(random, 0.05) ? 100 : 0;
    Values values(1 + random() % (chance(random, 0.3) ? 8 : 90));
    double level = 0;
    double slope = 0;
    for (double& value : values) {
        if (chance(random, step_rate)) {
            level += (chance(random, 0.2) ? 1 : 0.1) * normal(random);
            slope = chance(random, 0.2) ? 0.01 * normal(random) : 0;
        }
        level += slope;
        value = 100 * std::exp(level + noise * normal(random) + (chance(random, 0.04) ? 0.4 : 0)) - origin;
        if (is_count) {
            value = std::round(value);
        }
        if (has_zeros && chance(random, 0.2)) {
            value = 0;
        }
    }
    return values;
}

/// With failures, gaps, reruns, and hosts that take turns.
Benchmark draw_benchmark(Random& random) {
    const bool is_count = chance(random, 0.2);
    Benchmark benchmark(draw_values(random, is_count), is_count ? "count" : "s");
    benchmark.policy.better = chance(random, 0.3) ? Better::higher : Better::lower;
    const std::size_t hosts = chance(random, 0.3) ? 2 + random() % 4 : 1;
    auto& runs = benchmark.history.runs;
    std::vector<std::uint32_t> kinds;
    for (auto& point : benchmark.points()) {
        const auto host = random() % hosts;
        runs[point.run].environment[host_fact] = std::to_string(host);
        kinds.push_back(static_cast<std::uint32_t>(host / 2));
        point.value *= 1 + 0.1 * static_cast<double>(host);
        if (point.run > 0U && chance(random, 0.03)) {
            point.status = Status::failed;
        }
        if (chance(random, 0.05)) {
            runs[point.run].commit = runs[point.run.back(1 + random() % 4)].commit;
        }
    }
    if (chance(random, 0.5)) {
        benchmark.kind_of = [kinds](RunIndex run) { return kinds[run]; };
    }
    std::erase_if(benchmark.points(), [&](const Point& point) { return point.run > 0U && chance(random, 0.05); });
    return benchmark;
}

std::vector<Proposal> draw_proposals(Random& random, std::size_t runs) {
    std::vector<Proposal> proposals(random() % 7);
    for (auto& proposal : proposals) {
        const auto kind = std::array{Kind::step, Kind::step, Kind::step, Kind::drift, Kind::variance}[random() % 5];
        const RunIndex onset(random() % runs);
        const std::size_t width = kind == Kind::drift ? 30 : 3;
        proposal = {.kind = kind,
                    .start_run = onset.back(1 + random() % width),
                    .onset_run = onset,
                    .end_run = std::min(onset + random() % width, RunIndex(runs - 1)),
                    .expected = chance(random, 0.2) ? 0 : 0.1 * normal(random),
                    .probability = uniform(random, 0, 1),
                    .is_told = chance(random, 0.3),
                    .may_be_young = chance(random, 0.5),
                    .is_shared = chance(random, 0.2)};
    }
    return proposals;
}

void for_drawn_series(const std::function<void(const Benchmark&, const Segmentation&)>& check) {
    for (unsigned seed = 0; seed < 500; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const auto benchmark = draw_benchmark(random);
        check(benchmark, benchmark.segmented(draw_proposals(random, benchmark.history.runs.size())));
    }
}

std::vector<Change> changes_of_level(const Segmentation& series) {
    auto changes = series.changes;
    std::erase_if(changes, [](const Change& change) { return !change.episode.is_of_level(); });
    return changes;
}

} // namespace

TEST_CASE("each result of a series has one level, which is the median of its results") {
    for_drawn_series([](const Benchmark& /*benchmark*/, const Segmentation& series) {
        std::size_t end = 0;
        for (const auto& level : series.levels) {
            REQUIRE((level.first == end && level.first < level.end && level.end <= series.values.size()));
            const auto own = std::span(series.values).subspan(level.first, level.size());
            CHECK(level.value == median({own.begin(), own.end()}));
            end = level.end;
        }
        CHECK(end == series.results.size());
        CHECK(series.is_outlier.size() == end);
        CHECK((std::isfinite(series.noise) && series.noise >= 0));
    });
}

TEST_CASE("a change's figures are those of its levels") {
    for_drawn_series([](const Benchmark& /*benchmark*/, const Segmentation& series) {
        for (const auto& change : changes_of_level(series)) {
            const auto& move = change.episode.move;
            const auto& before = series.level_at(series.first_from(change.baseline_run));
            const double offset = series.offsets[series.first_from(change.episode.base_run)];
            CHECK(move.before == series.figure_of(before.value, offset));
            CHECK(std::ranges::any_of(series.levels, [&](const stats::Plateau& level) {
                return level.first >= before.end && move.after == series.figure_of(level.value, offset);
            }));
            if (change.episode.kind == Kind::step) {
                CHECK(before.end == change.first.value());
                CHECK(move.after == series.figure_of(series.level_at(change.first).value, offset));
            }
        }
    });
}

TEST_CASE("no two changes share a move") {
    for_drawn_series([](const Benchmark& /*benchmark*/, const Segmentation& series) {
        const auto changes = changes_of_level(series);
        for (std::size_t i = 1; i < changes.size(); ++i) {
            // Each starts from the level at which the one before it arrived, or from a later one.
            const double offset = series.offsets[series.first_from(changes[i - 1].episode.base_run)];
            const auto arrival = std::ranges::find_if(series.levels, [&](const stats::Plateau& level) {
                return series.results[level.first].run > changes[i - 1].baseline_run &&
                       series.figure_of(level.value, offset) == changes[i - 1].episode.move.after;
            });
            REQUIRE(arrival != series.levels.end());
            CHECK(series.results[arrival->first].run <= changes[i].baseline_run);
        }
    });
}

TEST_CASE("a change's runs are in order, and its figures are finite") {
    for_drawn_series([](const Benchmark& /*benchmark*/, const Segmentation& series) {
        CHECK(series.proposals.size() == series.changes.size());
        CHECK(std::ranges::is_sorted(series.changes, {}, &Change::first));
        for (const auto& change : series.changes) {
            const auto& episode = change.episode;
            CHECK((episode.start_run < episode.onset_run && episode.onset_run <= episode.end_run));
            CHECK(change.baseline_run <= change.previous_run);
            CHECK(std::isfinite(episode.move.before + episode.move.after + episode.noise + episode.error));
            if (const auto& interval = episode.move.interval) {
                CHECK(((*interval)[0] <= *episode.move.change + 1e-9 && *episode.move.change <= (*interval)[1] + 1e-9));
            }
        }
    });
}

TEST_CASE("any series has a sample at each result, a figure today, and one across any two runs") {
    for_drawn_series([](const Benchmark& benchmark, const Segmentation& series) {
        for (ResultIndex result; result <= series.newest(); ++result) {
            const auto sample = analysis::sample_at(series, result, series.hosts[0]);
            REQUIRE((!sample.empty() && sample.size() <= stats::level_results));
            const auto today = analysis::today_of(series, result, series.hosts[result]);
            CHECK(std::isfinite(median(sample) + today.figure));
            CHECK((today.results >= 1 && today.results <= series.results.size() - result.value()));
        }
        const auto& history = benchmark.history;
        const Timeline timeline(history.runs);
        const auto results = analysis::results_in(history);
        for (RunIndex end(1); end <= history.newest(); end = end + 7) {
            if (const auto crossing = analysis::crossing_of(benchmark.key(), end - 1, end, history.newest(), results,
                                                            {timeline, benchmark.kind_of}, benchmark.policy)) {
                CHECK(std::isfinite(crossing->move.before + crossing->move.after + crossing->error));
            }
        }
    });
}

TEST_CASE("any change can be followed, and an unstable series is always told from its better level") {
    for_drawn_series([](const Benchmark& benchmark, const Segmentation& series) {
        const auto& history = benchmark.history;
        const Timeline timeline(history.runs);
        const auto results = analysis::results_in(history);
        for (const auto& change : series.changes) {
            auto episode = change.episode;
            analysis::follow(episode, {results, history.newest(), {timeline, benchmark.kind_of}, benchmark.policy});
            CHECK(std::isfinite(episode.now.value()));
            if (const auto unstable =
                    episode.kind == Kind::step ? analysis::instability_in(change, series) : std::nullopt) {
                CHECK(unstable->move.worse);
            }
        }
    });
}
