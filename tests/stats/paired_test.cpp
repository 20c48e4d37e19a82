#include "stats/paired.h"

#include "stats/luck.h"
#include "stats/shares.h"
#include "stats/step_model.h"

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <random>

using namespace regress::stats;
using doctest::Approx;

TEST_CASE("a bet is fair when a difference is as likely as its negative") {
    for (const double difference : {0.0, 0.01, 0.3, 7.0, 1e6}) {
        for (const Bet bet : {Bet{0.1, 0.02}, Bet{-3, 5}, Bet{0, 1}}) {
            CHECK(std::exp(log_return(bet, difference)) + std::exp(log_return(bet, -difference)) == Approx(2));
        }
    }
    CHECK(log_return({0.1, 0.02}, 0.1) > 0.6);
    CHECK(log_return({0.1, 0.02}, -0.1) < -3);
}

TEST_CASE("the trimmed mean and its error are the textbook's") {
    // Trimmed: 2 3 4 5 7 8. Winsorised: 2 2 2 3 4 5 7 8 8 8, with a sum of squares of 62.9.
    const auto estimate = trimmed_mean({-40, 1, 2, 3, 4, 5, 7, 8, 9, 90}, 1);
    CHECK(estimate.value == Approx(29.0 / 6));
    CHECK(estimate.error == Approx(std::sqrt(62.9 / 30)));
    CHECK(estimate.degrees == 5);
    CHECK(std::isinf(trimmed_mean({1, 2, 3}, 0.5).error));
}

TEST_CASE("runs in turn say more about a step than the same runs in two blocks") {
    const auto gain = [](std::size_t block) {
        StepModel step({1}, 0.05, 1);
        StepModel flat({}, 0.05, 1);
        for (std::size_t i = 0; i < 24; ++i) {
            const std::size_t position = i / block % 2;
            const RunValue run{0.1 * static_cast<double>(position) + 0.01 * std::sin(static_cast<double>(i * i)),
                               position};
            step.add(run);
            flat.add(run);
        }
        CHECK(step.fit().levels[1] - step.fit().levels[0] == Approx(0.1).epsilon(0.02));
        return step.fit().log_evidence - flat.fit().log_evidence;
    };
    // One switch is no more than one jump of the machine explains.
    CHECK(gain(12) < 8);
    CHECK(gain(1) > 20);
}

TEST_CASE("a bet on the size is fair under its noise, and bounded") {
    const Bet bet{0.2, 0.02, 30};
    // The density of Student's t with four degrees, summed over a grid. One difference in 30 looks like the change.
    const auto density = [&](double miss) { return 0.375 / bet.noise * std::pow(1 + miss * miss / 0.0016, -2.5); };
    double returned = 0;
    for (int step = -5000; step < 5000; ++step) {
        const double difference = 0.001 * step;
        returned +=
            0.001 * (29 * density(difference) + density(difference - 0.2)) / 30 * std::exp(log_return(bet, difference));
    }
    CHECK(returned == Approx(1).epsilon(0.001));
    CHECK(std::exp(log_return(bet, 0.2)) == Approx(28.6).epsilon(0.01));
}

TEST_CASE("luck leaves an error that only more builds shrink") {
    // scipy.stats.t.ppf(0.975, 3) and t.ppf(0.975, 5)
    CHECK(usual_reach_of_luck() == Approx(3.18245 * 0.015 * std::sqrt(2)));
    const auto change = across_builds(std::array{0.04, 0.05, 0.06}, usual_luck);
    CHECK(change.value == Approx(0.05));
    CHECK(change.margin() == Approx(2.57058 * std::sqrt((3 * 0.00045 + 2 * 0.0001) / 5 / 3)));
}

TEST_CASE("the interval of a difference in shares holds the truth") {
    std::mt19937 random(1);
    for (const double before : {0.0, 0.1}) {
        int covered = 0;
        for (int repeat = 0; repeat < 1000; ++repeat) {
            std::array<Strikes, 2> sides;
            for (int run = 0; run < 30; ++run) {
                sides[0].add(std::bernoulli_distribution(before)(random) ? 1 : 0);
                sides[1].add(std::bernoulli_distribution(0.3)(random) ? 1 : 0);
            }
            const auto change = difference_of(sides[0], sides[1]);
            covered += std::abs(change.value - (0.3 - before)) < change.margin() ? 1 : 0;
        }
        CHECK(covered > 920);
    }
}
