#include "analysis/levels/samples.h"

#include "made_up.h"
#include "support/quantile.h"

#include <doctest/doctest.h>

using namespace regress;
using namespace regress::made_up;
using doctest::Approx;

namespace {

analysis::Today today_in(const Values& values, std::size_t oldest = 0) {
    return analysis::today_of(segmented(values), ResultIndex(oldest), {});
}

std::optional<analysis::Crossing> crossing_in(const Benchmark& benchmark, std::size_t start, std::size_t end,
                                              RunIndex last = RunIndex::last()) {
    const Timeline timeline(benchmark.history.runs);
    return analysis::crossing_of(benchmark.key(), RunIndex(start), RunIndex(end), last,
                                 analysis::results_in(benchmark.history), {timeline}, {});
}

} // namespace

TEST_CASE("a sample is the newest dozen results of one level, up to its own") {
    const auto values = stretches({{20, 1}, {20, 2}});
    const auto series = segmented(values);
    CHECK(analysis::sample_at(series, ResultIndex(39), {}) == Values(values.rbegin(), values.rbegin() + 12));
    CHECK(analysis::sample_at(series, ResultIndex(21), {}) == Values{values[21], values[20]});
    CHECK(analysis::sample_at(series, ResultIndex(10), {}, ResultIndex(9)) == Values{values[10], values[9]});
}

TEST_CASE("a spike on the last night is in no sample, and no level stands for it") {
    const auto series = segmented(stretches({{30, 1}, {1, 1.3}}));
    const auto sample = analysis::sample_at(series, series.newest(), {});
    CHECK(sample.size() == 12);
    CHECK(std::ranges::max(sample) < 1.02);
    CHECK(analysis::sample_at(series, series.newest(), {}, series.newest()) == Values{1});
    CHECK_FALSE(analysis::level_stands_for(series, series.newest()));
    CHECK(analysis::level_stands_for(series, series.newest() - 1));
}

TEST_CASE("a sample in a pool is put as the given host would have given it") {
    Benchmark benchmark(stretches({{40, 1}}));
    benchmark.kind_of = [](RunIndex run) { return run % 4 == 1 ? 1U : 0U; };
    for (auto& point : benchmark.points()) {
        point.value *= point.run % 4 == 1 ? 1.5 : 1;
    }
    const auto series = benchmark.segmented();
    CHECK(median(analysis::sample_at(series, series.newest(), {})) == Approx(1).epsilon(0.005));
    CHECK(median(analysis::sample_at(series, series.newest(), {.kind = 1})) == Approx(1.5).epsilon(0.005));
    // That kind measured neither of the last two results.
    CHECK(median(analysis::sample_at(series, series.newest(), {.kind = 1}, ResultIndex(38))) ==
          Approx(1.5).epsilon(0.01));
}

TEST_CASE("today's figure is the newest level, which one spike does not move and two results do") {
    const auto steady = today_in(stretches({{20, 1}, {21, 2}}));
    CHECK(steady.figure == 2);
    CHECK(steady.results == 12);
    CHECK(today_in(stretches({{30, 1}, {1, 1.3}})).figure == 1);
    CHECK(today_in(stretches({{30, 1}, {2, 1.3}})).figure == Approx(1.3).epsilon(0.01));
    CHECK(today_in(stretches({{30, 1}}), 27).results == 3);
}

TEST_CASE("a crossing goes from level to level, whether or not the series changed there") {
    const Benchmark benchmark(stretches({{21, 1}, {21, 1.5}}));
    const auto step = crossing_in(benchmark, 20, 21).value();
    CHECK(std::pair(step.move.before, step.move.after) == std::pair(1.0, 1.5));
    CHECK(step.move.worse);
    CHECK(step.fewest_results == 12);
    CHECK(step.move.interval.value()[0] > 0.45);
    CHECK(crossing_in(benchmark, 10, 30).value().move.change.value() == Approx(0.5));
    const auto flat = crossing_in(benchmark, 32, 33).value().move;
    CHECK((flat.interval.value()[0] < 0 && flat.interval.value()[1] > 0));
}

TEST_CASE("a crossing leaves out a level that followed soon") {
    CHECK(crossing_in(Benchmark(stretches({{21, 1}, {3, 1.5}, {21, 3}})), 20, 21).value().move.after == 1.5);
}

TEST_CASE("a crossing reads no result after its last run, and still has the move that the first shows") {
    const Benchmark benchmark(stretches({{21, 1}, {21, 1.5}}));
    for (const std::size_t results : {1U, 2U, 3U}) {
        CAPTURE(results);
        const auto crossing = crossing_in(benchmark, 20, 21, RunIndex(20 + results)).value();
        CHECK(crossing.fewest_results == results);
        CHECK(crossing.move.after == Approx(1.5).epsilon(0.01));
    }
}

TEST_CASE("there is no crossing without results on both sides") {
    Benchmark benchmark(stretches({{20, 1}}));
    std::erase_if(benchmark.points(), [](const Point& point) { return point.run < 5U || point.run >= 15U; });
    CHECK_FALSE(crossing_in(benchmark, 4, 5));
    CHECK_FALSE(crossing_in(benchmark, 14, 15));
    CHECK_FALSE(crossing_in(benchmark, 9, 9));
    CHECK(crossing_in(benchmark, 9, 10));
}
