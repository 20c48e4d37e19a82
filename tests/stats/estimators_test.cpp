#include "simulation.h"
#include "stats/detect/level_path.h"
#include "stats/distributions.h"
#include "stats/effects.h"
#include "stats/iterations.h"
#include "stats/robust.h"
#include "stats/sequential.h"

#include <doctest/doctest.h>

using namespace regress::stats;
using doctest::Approx;
using regress::simulation::normal;
using regress::simulation::Random;

TEST_CASE("distributions agree with SciPy") {
    CHECK(student_two_sided(2.5, 4) == Approx(0.06676654));
    CHECK(student_quantile(0.975, 7) == Approx(2.36462425));
    CHECK(normal_cdf(-1.3) == Approx(0.09680048));
    CHECK(trigamma(0.5) == Approx(4.9348022));
}

TEST_CASE("sixteen trials and one a side find an effect of one standard deviation, by Lehr's rule") {
    CHECK(trials_to_detect(1, 1) == 17);
}

TEST_CASE("quantiles agree with sorting, ties included") {
    Random random(1);
    for (std::size_t size = 1; size < 200; size += 2) {
        std::vector<double> values(size);
        for (double& value : values) {
            value = std::round(normal(random) * real(size % 7 + 1));
        }
        auto sorted = values;
        std::ranges::sort(sorted);
        CHECK(regress::median(values) == sorted[size / 2]);
    }
    CHECK(regress::quantile({4, 1, 3, 2}, 0.25) == 1.75);
}

TEST_CASE("robust scales are consistent for normal noise and shrug off spikes") {
    Random random(2);
    std::vector<double> values(20'000);
    for (double& value : values) {
        value = 3 * normal(random);
    }
    CHECK(clipped_rms(values) == Approx(3).epsilon(0.02));
    CHECK(mad(values, 0) == Approx(3).epsilon(0.03));
    std::fill_n(values.begin(), 200, 1000);
    CHECK(clipped_rms(values) == Approx(3).epsilon(0.06));
    CHECK(std::abs(huber_mean(values, 3)) < 0.15);
}

TEST_CASE("warm-up is cut, a hiccup is not, and a later shift is found") {
    Random random(3);
    std::vector<double> times(100);
    for (double& time : times) {
        time = 1 + 0.01 * normal(random);
    }
    times[30] = 2;
    CHECK(steady_state(times).warmup == 0);
    CHECK_FALSE(late_shift(times, 0));
    std::fill_n(times.begin(), 6, 1.5);
    CHECK(steady_state(times).warmup == 6);
    CHECK(steady_state(std::span(times).first(7)).warmup == 0);
    for (double& time : std::span(times).subspan(80)) {
        time *= 1.2;
    }
    CHECK(late_shift(times, 6).value_or(LateShift{}).index == 80);
}

TEST_CASE("a slow start is warm-up only if the trial does not keep coming back to it") {
    Random random(1);
    std::vector<double> iterations(60);
    for (std::size_t i = 0; i < iterations.size(); ++i) {
        iterations[i] = (i < 12 ? 1.3 : 1) + 0.001 * normal(random);
    }
    CHECK(steady_state(iterations).warmup == 12);
    std::fill_n(iterations.begin() + 40, 8, 1.3);
    CHECK(steady_state(iterations).warmup <= 3);
}

TEST_CASE("a learnt noise density integrates to one") {
    const auto density = NoiseDensity::generic().updated(std::vector{-1.0, 0.2, 0.3, 6.0}, 4);
    const std::vector<double> table(density.table().begin(), density.table().end());
    CHECK(mean(table) * real(table.size()) / NoiseDensity::cells_per_sigma == Approx(1).epsilon(0.01));
    CHECK(density(6) > 10 * density(-6));
}

TEST_CASE("jump probabilities find a step and pass over a spike") {
    std::vector<double> values(40, 0.0);
    std::fill(values.begin() + 25, values.end(), 8);
    values[10] = 8;
    const auto jumps =
        jump_probabilities(values, std::vector(40, 1.0), std::vector(40, 0.005), NoiseDensity::generic());
    CHECK(jumps[25] > 0.99);
    CHECK(jumps[10] < 0.01);
}

TEST_CASE("the anytime interval ends exactly where its test rejects") {
    std::vector differences{0.9, 1.3, 1.1, 0.7, 1.2, 1.0};
    const auto interval = anytime_interval(differences, 0.05);
    for (double& difference : differences) {
        difference -= interval.mean - interval.margin;
    }
    CHECK(anytime_interval(differences, 0.05).p_value == Approx(0.05));
}
