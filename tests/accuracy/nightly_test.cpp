#include "analysis/levels/detect.h"
#include "analysis/nightly/nightly.h"
#include "simulation.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

using namespace regress;
using namespace regress::simulation;

// Each floor leaves room for other noise than this seed's.
TEST_SUITE_BEGIN("simulation");

TEST_CASE("nightly catches steps, places them, and seldom cries wolf") {
    constexpr std::size_t repeats = 100;
    constexpr std::size_t step_run = 36;
    Random random(11);
    int caught = 0;
    int in_range = 0;
    int covered = 0;
    int false_signals = 0;
    for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
        auto history = fleet(random, 44, step_run + 4);
        const auto moved = repeat % 44;
        const double factor = std::exp(uniform(random, 4, 10) * noise_of(moved));
        plant_step(history.series[moved], step_run, factor);
        for (const auto& signal : told_signals(history)) {
            const auto& [low, high] = signal.episodes[0].move.interval.value_or(std::array<double, 2>{});
            const bool is_true = signal.episodes[0].key == key(moved) && signal.events.back().run >= step_run;
            caught += is_true ? 1 : 0;
            false_signals += is_true ? 0 : 1;
            in_range += is_true && signal.start_run < step_run && step_run <= signal.end_run ? 1 : 0;
            covered += is_true && low <= factor - 1 && factor - 1 <= high ? 1 : 0;
        }
    }
    CHECK(caught >= 92);
    CHECK(in_range >= caught - 3);
    CHECK(covered >= caught * 85 / 100);
    CHECK(false_signals <= 35); // in 4,000 runs
}

TEST_CASE("a suspected step that is smaller than its noise is never given as all but sure") {
    Random random(11);
    int suspicions = 0;
    int sure = 0;
    const auto count = [&](RunIndex /*run*/, const std::vector<SignalView>& signals) {
        for (const auto& signal : signals) {
            if (signal.kind == Kind::step && signal.state == SignalState::suspected &&
                std::ranges::all_of(signal.episodes, [](const Episode& one) { return one.move_size() < one.noise; })) {
                ++suspicions;
                sure += signal.probability() > 0.99 ? 1 : 0;
            }
        }
    };
    for (int repeat = 0; repeat < 40; ++repeat) {
        static_cast<void>(analysis::judge(fleet(random, 60, 130), {}, count));
    }
    CHECK(suspicions > 10);
    CHECK(sure == 0);
}

TEST_CASE("a suite that creeps is one drift, or a few") {
    std::size_t signals = 0;
    for (unsigned seed = 0; seed < 20; ++seed) {
        Random random(seed);
        auto history = fleet(random, 20, 90);
        for (auto& series : history.series) {
            for (auto& point : std::span(series.points).subspan(30)) {
                point.value *= std::pow(1.005, point.run.value() - 30);
            }
        }
        CHECK(std::ranges::count(analysis::judge(history, {}).signals, true, &Signal::suite_wide) >= 1);
        signals += told_signals(history).size();
    }
    CHECK(signals <= 50);
}

TEST_CASE("detect finds one step where there is one, and none where there is none") {
    Random random(11);
    auto history = fleet(random, 600, 120);
    for (std::size_t b = 0; b < 300; ++b) {
        plant_step(history.series[b], 20 + b % 79, std::exp(5 * noise_of(b)));
    }
    int right = 0;
    int spurious = 0;
    for (const auto& one : analysis::detect(history, {}, analysis::Detail::changes)) {
        const auto& changes = one.changes;
        const auto place = 20 + one.series % 79;
        right += one.series < 300 && changes.size() == 1 && changes[0].episode.start_run < place &&
                 place <= changes[0].episode.end_run;
        spurious += one.series >= 300 && !changes.empty() ? 1 : 0;
    }
    CHECK(right >= 280);
    CHECK(spurious <= 6);
}

TEST_SUITE_END();
