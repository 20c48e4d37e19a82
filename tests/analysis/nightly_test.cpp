#include "analysis/nightly/nightly.h"

#include "analysis/levels/detect.h"
#include "simulation.h"

#include <doctest/doctest.h>

#include <algorithm>

using namespace regress;
using namespace regress::simulation;

namespace {

History quiet_fleet(std::size_t benchmarks, std::size_t nights) {
    Random random(7);
    return fleet(random, benchmarks, nights);
}

std::vector<SignalView> signals_on(const History& history, std::size_t run) {
    return analysis::judge(first_nights(history, run + 1), {}).signals;
}

History lone_series(const std::vector<double>& values, const std::string& unit) {
    auto history = quiet_fleet(1, values.size());
    history.series[0].key = key(0, unit);
    for (auto& point : history.series[0].points) {
        point.value = values[point.run];
    }
    return history;
}

} // namespace

TEST_SUITE_BEGIN("simulation");

TEST_CASE("one cause is one signal, with one id from suspicion to recovery") {
    auto history = quiet_fleet(18, 50);
    for (const std::size_t b : {0U, 11U}) {
        plant_step(history.series[b], 30, 1.15);
        plant_step(history.series[b], 42, 1 / 1.15);
    }
    const auto all = told_signals(history);
    REQUIRE(all.size() == 1);
    CHECK(all[0].episodes.size() == 2);
    CHECK(all[0].start_commit + all[0].end_commit == "c29c30");
    for (const auto& [night, state] :
         {std::pair{30U, SignalState::suspected}, {38U, SignalState::ongoing}, {49U, SignalState::recovered}}) {
        const auto signals = signals_on(history, night);
        const auto same = std::ranges::find(signals, all[0].id, &Signal::id);
        REQUIRE(same != signals.end());
        CHECK(same->state == state);
    }
}

TEST_CASE("losing an improvement is a regression, once the improvement has held for a week") {
    const auto signals_if_lost_on = [](std::size_t night) {
        auto history = quiet_fleet(18, 50);
        plant_step(history.series[0], 20, 1 / 1.3);
        plant_step(history.series[0], night, 1.3);
        return told_signals(history);
    };
    const auto all = signals_if_lost_on(40);
    REQUIRE(all.size() == 2);
    CHECK(all[1].episodes[0].move.worse);
    CHECK(all[1].onset_run == 40);
    CHECK(signals_if_lost_on(26).size() == 1);
}

TEST_CASE("a bad night on shared runners is forgiven, and a lasting suite-wide shift is one signal") {
    auto history = quiet_fleet(40, 45);
    for (auto& series : history.series) {
        series.points[20].value *= 1.2;
        plant_step(series, 35, 1.12);
    }
    const auto all = told_signals(history);
    REQUIRE(all.size() == 1);
    CHECK(all[0].suite_wide);
    CHECK(all[0].onset_run == 35);
}

TEST_CASE("a month with half of its nights on another model of CPU is no change, with hindsight") {
    auto history = quiet_fleet(40, 100);
    for (std::size_t b = 0; b < 40; ++b) {
        for (auto& point : std::span(history.series[b].points).subspan(40, 30)) {
            point.value *= point.run % 4 < 2 ? 0.6 + 0.05 * static_cast<double>(b % 9) : 1;
        }
    }
    const auto all = analysis::detect(history, {}, analysis::Detail::changes);
    CHECK(std::ranges::count_if(all, [](const SeriesFindings& series) { return !series.changes.empty(); }) <= 2);
}

TEST_CASE("a timing's step is only suspected on its first night, however large, and told on its third") {
    auto history = quiet_fleet(110, 23);
    plant_step(history.series[3], 20, 10);
    CHECK(analysis::judge(first_nights(history, 21), {}).signals.at(0).state == SignalState::suspected);
    CHECK(analysis::judge(history, {}).signals.at(0).state == SignalState::fresh);
}

TEST_CASE("a step fires on its first night if trials have confirmed it, or if it is plain and there is no past") {
    auto history = quiet_fleet(110, 21);
    SUBCASE("a trebling on the second night, though the first may have been the odd one") {
        history = first_nights(history, 2);
        plant_step(history.series[3], 1, 3);
    }
    SUBCASE("a step that repeated trials confirm") {
        plant_step(history.series[0], 20, 1.1);
        history.series[0].points[20].trials = 4;
        history.series[0].points[20].trial_spread = 4e-5F;
    }
    const auto signals = analysis::judge(history, {}).signals;
    REQUIRE(std::ranges::count(signals, SignalState::fresh, &SignalView::state) == 1);
    CHECK(signals[0].episodes.size() == 1);
    CHECK(signals[0].start_run + 2 == history.runs.size());
}

TEST_CASE("a slow drift is one signal, and one change with hindsight") {
    auto history = quiet_fleet(20, 100);
    for (std::size_t night = 30; night < 100; ++night) {
        plant_step(history.series[0], night, 1.0015);
    }
    CHECK(told_signals(history).size() == 1);
    CHECK(signals_on(history, 99).at(0).kind == Kind::drift);
    const auto changes = analysis::detect(history, {}, analysis::Detail::changes)[0].changes;
    REQUIRE(changes.size() == 1);
    CHECK(changes[0].episode.kind == Kind::drift);
}

TEST_CASE("a jump in noise is reported as one") {
    auto history = quiet_fleet(20, 80);
    Random random(1);
    for (auto& point : std::span(history.series[0].points).subspan(50)) {
        point.value *= std::exp(0.05 * normal(random));
    }
    const auto all = told_signals(history);
    CHECK(std::ranges::count(all, Kind::variance, &Signal::kind) == 1);
    CHECK(std::ranges::all_of(
        all, [](const Signal& signal) { return signal.episodes.size() == 1 && signal.episodes[0].key == key(0); }));
    const auto changes = analysis::detect(history, {}, analysis::Detail::changes)[0].changes;
    REQUIRE(changes.size() == 1);
    CHECK(changes[0].episode.kind == Kind::variance);
}

TEST_CASE("a benchmark that starts to time out or disappears is a signal, and one gap is not") {
    auto history = quiet_fleet(10, 30);
    for (auto& point : std::span(history.series[1].points).subspan(15)) {
        point.status = Status::timeout;
    }
    history.series[2].points.resize(22);
    history.series[3].points.erase(history.series[3].points.begin() + 27);
    const auto all = told_signals(history);
    REQUIRE(all.size() == 2);
    CHECK(all[0].episodes[0].status == Status::timeout);
    CHECK(all[1].kind == Kind::missing);
}

TEST_CASE("a faster machine mends no regression") {
    auto history = quiet_fleet(20, 45);
    plant_step(history.series[0], 20, 1.2);
    for (std::size_t run = 0; run < history.runs.size(); ++run) {
        history.runs[run].environment["cpu"] = run < 30 ? "old" : "new";
    }
    std::ranges::for_each(history.series, [](Series& series) { plant_step(series, 30, 0.7); });
    const auto signals = analysis::judge(history, {}).signals;
    REQUIRE(signals.size() == 2);
    CHECK((signals[0].is_open && signals[0].is_regression()));
    CHECK(signals[1].cause == Cause::environment);
}

TEST_CASE("a suite-wide signal has only the benchmarks that moved, each by its own amount") {
    auto history = quiet_fleet(20, 40);
    for (std::size_t b = 1; b < 20; ++b) {
        plant_step(history.series[b], 30, b == 1 ? 130 : 1.5);
    }
    const auto signals = analysis::judge(history, {}).signals;
    REQUIRE(signals.size() == 1);
    CHECK(signals[0].episodes.size() == 19);
    CHECK(signals[0].episodes[0].move.change.value_or(0) == doctest::Approx(129).epsilon(0.03));
    const auto found = analysis::detect(history, {}, analysis::Detail::changes);
    CHECK(found[0].changes.empty());
    CHECK(found[1].changes.at(0).episode.move.change.value_or(0) == doctest::Approx(129).epsilon(0.03));
}

TEST_CASE("a commit that looks like a rare kind of machine is told once that kind stops taking turns") {
    auto history = quiet_fleet(20, 85);
    for (std::size_t b = 0; b < 20; ++b) {
        for (auto& point : history.series[b].points) {
            point.value *= point.run % 5 == 2 || point.run >= 70 ? 1 + 0.04 * static_cast<double>(b) : 1;
        }
    }
    const auto signals = analysis::judge(history, {}).signals;
    REQUIRE(signals.size() == 1);
    CHECK((signals[0].is_open && signals[0].is_regression() && signals[0].onset_run == 70));
}

TEST_CASE("the chance that a step is real grows as it lasts") {
    auto history = quiet_fleet(20, 60);
    plant_step(history.series[0], 30, 1.1);
    CHECK(signals_on(history, 30).at(0).probability() < signals_on(history, 32).at(0).probability());
    CHECK(signals_on(history, 32).at(0).probability() < 0.99);
    CHECK(signals_on(history, 50).at(0).probability() > 0.999);
}

TEST_SUITE_END();

TEST_CASE("counts, zeros and whole milliseconds") {
    CHECK(told_signals(lone_series({200, 200, 200, 204}, "count")).size() == 1);
    CHECK(told_signals(lone_series({0, 0, 0, 0}, "count")).empty());
    const auto from_zero = told_signals(lone_series({0, 0, 0, 3}, "count"));
    REQUIRE(from_zero.size() == 1);
    CHECK_FALSE(from_zero[0].episodes[0].move.change);
    CHECK(from_zero[0].episodes[0].move.after == doctest::Approx(3));
    CHECK(told_signals(lone_series({4e-3, 4e-3, 4e-3, 4e-3, 4e-3, 4e-3, 5e-3, 4e-3, 5e-3, 5e-3, 4e-3}, "s")).empty());
}

TEST_CASE("a small move that breaks a budget is a signal, with its owners and the changed environment") {
    auto history = lone_series({0.0151, 0.0149, 0.0152, 0.0171, 0.0169}, "s");
    history.runs[2].environment["driver"] = "1";
    history.runs[3].environment["driver"] = "2";
    const auto all =
        told_signals(history, {.rules = {{.match = {"*"}, .min_effect = 0.5, .budget = 0.016, .owners = {"team"}}}});
    REQUIRE(all.size() == 1);
    CHECK(all[0].kind == Kind::budget);
    CHECK(all[0].owners == std::vector<std::string>{"team"});
    CHECK(all[0].environment.at(0).after == "2");
}

TEST_CASE("a nearly exact count fires on its own commit") {
    const auto all = told_signals(
        lone_series({1e6, 1.001e6, 0.9995e6, 1.0004e6, 0.9998e6, 1.0002e6, 1.007e6, 1.007e6 * 1.061}, "count"));
    REQUIRE(all.size() == 1);
    CHECK(all[0].onset_run == 7);
    CHECK(all[0].episodes[0].move.change.value_or(0) == doctest::Approx(1.007 * 1.061 / 1.0002 - 1));
}

TEST_CASE("a large step on the third run is told") {
    for (unsigned seed = 0; seed < 10; ++seed) {
        Random random(seed);
        auto history = fleet(random, 20, 14);
        plant_step(history.series[0], 2, 1.5);
        CHECK(std::ranges::count_if(told_signals(history),
                                    [](const Signal& signal) { return signal.episodes[0].key == key(0); }) == 1);
    }
}

TEST_CASE("a count that blips is told once, and still fires when it stays") {
    std::vector<double> values(60, 100);
    for (const std::size_t run : {10U, 21U, 33U, 42U, 55U, 56U, 57U, 58U, 59U}) {
        values[run] = 102;
    }
    const auto all = told_signals(lone_series(values, "count"));
    REQUIRE(all.size() == 2);
    CHECK(all[1].onset_run == 55);
}

TEST_CASE("a commit that moves half of the suite both ways is two signals, by its third run") {
    auto history = quiet_fleet(44, 33);
    for (std::size_t b = 0; b < 24; ++b) {
        plant_step(history.series[b], 30,
                   b < 10 ? 0.25 + 0.04 * static_cast<double>(b) : 0.3 * static_cast<double>(b - 5));
    }
    const auto all = analysis::judge(history, {}).signals;
    REQUIRE(all.size() == 2);
    CHECK((all[0].certain && all[1].certain));
    CHECK(all[0].episodes.size() + all[1].episodes.size() == 24);
    CHECK(all[0].episodes[0].move.worse != all[1].episodes[0].move.worse);
}

TEST_CASE("a level that keeps flipping falls silent, and a larger step in it is told") {
    auto history = quiet_fleet(12, 130);
    for (std::size_t run = 10; run < 110; run += 6) {
        plant_step(history.series[0], run, run % 12 == 10 ? 1.03 : 1 / 1.03);
    }
    plant_step(history.series[0], 120, 1.12);
    const auto all = told_signals(history);
    CHECK(all.size() <= 4);
    CHECK(all.back().onset_run == 120);
}

TEST_CASE("a drift whose first step comes early begins within the series") {
    for (unsigned seed = 0; seed < 40; ++seed) {
        Random random(seed);
        std::vector<double> values;
        for (int run = 0; run < 36; ++run) {
            values.push_back(std::exp(0.004 * run + (run < 2 ? -0.02 : 0) + 0.01 * normal(random)));
        }
        for (const auto& series : analysis::detect(lone_series(values, "s"), {}, analysis::Detail::changes)) {
            CHECK(std::ranges::all_of(series.changes, [](const Change& change) { return change.first < 36U; }));
        }
    }
}

TEST_CASE("a benchmark that seems to step a night after its suite is part of the suite's signal") {
    auto history = quiet_fleet(40, 40);
    for (std::size_t b = 0; b < history.series.size(); ++b) {
        plant_step(history.series[b], b == 7 ? 26 : 25, 1.08);
    }
    const auto signals = told_signals(history);
    REQUIRE(signals.size() == 1);
    CHECK(signals[0].start_run == 24);
    CHECK(signals[0].end_run == 25);
}

TEST_CASE("a spiky benchmark is back once three results are") {
    std::vector<double> values(30, 6.0);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] += 0.05 * static_cast<double>(i * 7 % 5);
    }
    values[22] = 17.9;
    values[25] = 11.2;
    values.insert(values.end(), {16.3, 14.8, 17.1, 14.6, 14.5, 6.03, 6.35, 5.95});
    const auto signals = analysis::judge(lone_series(values, "ms"), {}).signals;
    REQUIRE(signals.size() == 1);
    CHECK(signals[0].state == SignalState::recovered);
    CHECK(signals[0].episodes[0].now == 6.03);
}
