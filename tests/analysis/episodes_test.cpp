#include "analysis/nightly/episodes.h"

#include "analysis/history/history.h"
#include "analysis/history/versions.h"
#include "simulation.h"

#include <doctest/doctest.h>

using namespace regress;
using doctest::Approx;

namespace {

History history_of(const std::vector<double>& values) {
    History history{std::vector<RunInfo>(values.size()), {{simulation::key(0)}}};
    for (std::uint32_t run = 0; run < values.size(); ++run) {
        history.series[0].points.push_back({values[run], run});
    }
    return history;
}

/// The episode of a step at `onset`, as it is measured on the last run.
Episode measured(const std::vector<double>& values, std::size_t onset, const analysis::KindOf& kind_of = {}) {
    const auto history = history_of(values);
    const auto results = analysis::results_in(history);
    Episode episode{.key = simulation::key(0), .start_run = onset - 1, .onset_run = onset, .end_run = onset};
    REQUIRE(analysis::measure_young(episode, 0, {results, values.size() - 1, {}, kind_of}));
    return episode;
}

} // namespace

TEST_CASE("before and after are medians, and the interval is Student's") {
    const auto episode = measured({10, 10.2, 9.9, 10.1, 9.8, 13, 13.2, 12.9}, 5);
    CHECK(std::pair(episode.move.before, episode.move.after) == std::pair(10.0, 13.0));
    // From SciPy: exp(log 1.3 ± t.ppf(0.975, 6) × 1.2533 × s × sqrt(1/5 + 1/3)) - 1, where s² is the residuals' sum of
    // squares over 6 × 0.9776.
    const auto interval = episode.move.interval.value_or(std::array{0.0, 0.0});
    CHECK(interval[0] == Approx(0.25748).epsilon(1e-4));
    CHECK(interval[1] == Approx(0.34395).epsilon(1e-4));
}

TEST_CASE("a level that followed soon is no part of a step") {
    CHECK(measured({10, 10.1, 10, 9.9, 20, 20.1, 19.9, 12, 12.1, 12, 11.9, 12}, 4).move.after == 20);
}

TEST_CASE("in a pool the figures are of one kind of machine, or of all if none ran on both sides") {
    const std::vector<double> values{10, 15, 10, 15, 10, 15, 11, 16.5, 16.5, 16.5};
    const auto episode = measured(values, 6, [&](std::size_t run) { return values[run] > 12 ? 1U : 0U; });
    CHECK(std::pair(episode.move.before, episode.move.after) == std::pair(15.0, 16.5));
    CHECK(measured(values, 6, [](std::size_t run) { return run >= 6 ? 1U : 0U; }).move.before == 12.5);
}

TEST_CASE("a step that came in two parts has both in its range") {
    const auto episode = measured({10, 10.1, 10, 9.9, 10, 13.5, 20, 20.1, 19.9}, 6);
    CHECK(std::pair(episode.start_run, episode.end_run) == std::pair(std::size_t{4}, std::size_t{6}));
}

TEST_CASE("a plain step is placed by the results, wherever the model put it") {
    const auto episode = measured({10, 10.1, 10, 9.9, 10, 10.3, 20, 20.1, 19.9}, 5);
    CHECK(std::tuple(episode.start_run, episode.onset_run, episode.end_run) == std::tuple(5U, 6U, 6U));
}

TEST_CASE("an episode stands while a part that matters remains") {
    const auto after_fix = [](double level, std::size_t results) {
        std::vector<double> values{10, 10.05, 10, 9.95, 12, 12.05, 11.95};
        auto episode = measured(values, 4);
        values.insert(values.end(), results, level);
        const auto history = history_of(values);
        const auto all = analysis::results_in(history);
        analysis::follow(episode, {all, values.size() - 1}, 1);
        return episode;
    };
    CHECK(after_fix(10.4, 5).stands());
    CHECK(after_fix(10.4, 5).remaining().value_or(0) == Approx(0.04));
    CHECK(after_fix(10.05, 2).stands());
    CHECK_FALSE(after_fix(10.05, 3).stands());
    CHECK_FALSE(after_fix(8, 3).stands());
}

TEST_CASE("a series goes on across a version, unless the two run side by side") {
    const auto phone = [](const char* os) { return intern({"net", "time", {{"device", "A"}, {"os", os}}, "s"}); };
    const auto* ten = phone("Android 10");
    const auto* eleven = phone("Android 11");
    const auto* twelve = phone("Android 12");
    const auto joined = analysis::join_versions(
        {std::vector<RunInfo>(4), {{ten, {{1, 0}, {2, 1}}}, {eleven, {{3, 2}}}, {twelve, {{4, 3}}}}});
    REQUIRE(joined.series.size() == 1);
    CHECK(joined.series[0].key == twelve);
    CHECK(analysis::values_of(joined.series[0]) == std::vector<double>{1, 2, 3, 4});
    CHECK(analysis::version_between(joined.successions, twelve, 1, 2).value_or(Difference{}).after == "Android 11");
    CHECK_FALSE(analysis::version_between(joined.successions, twelve, 0, 1));
    CHECK(analysis::successions_of({{ten, 0, 5}, {eleven, 3, 9}}).empty());
}
