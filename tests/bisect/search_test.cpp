#include "bisect/ab.h"
#include "simulation.h"

#include <doctest/doctest.h>

using namespace regress;
using namespace regress::simulation;

TEST_SUITE_BEGIN("simulation");

TEST_CASE("the search names the right commit") {
    BisectionCase setup;
    SUBCASE("in plain noise") {
        setup.noise = 0.02;
    }
    SUBCASE("among spikes") {
        setup.spike_share = 0.1;
    }
    SUBCASE("on a machine that drifts") {
        setup.drift = 0.002;
    }
    SUBCASE("on nodes that are 20% apart") {
        setup = {.nodes = 3, .node_gap = 0.2, .jobs = 7};
    }
    Random random(5);
    int right = 0;
    for (int repeat = 0; repeat < 40; ++repeat) {
        setup.culprits = {1 + random() % 128};
        const auto result = run_bisection(random, setup);
        right += result.gaps.size() == 1 && result.gaps[0].last == setup.culprits[0] ? 1 : 0;
    }
    CHECK(right >= 39);
}

TEST_CASE("looking after every pair keeps the error rate of ab") {
    Random random(5);
    int wrong = 0;
    for (int repeat = 0; repeat < 1000; ++repeat) {
        bisect::PairedValues pairs;
        auto verdict = Verdict::inconclusive;
        while (pairs.size() < 50 && verdict == Verdict::inconclusive) {
            pairs.push_back({std::exp(0.05 * normal(random)), std::exp(0.05 * normal(random))});
            verdict = bisect::judge_pairs(key(0), pairs, {.min_effect = 0}, 0.05).verdict;
        }
        wrong += verdict == Verdict::inconclusive ? 0 : 1;
    }
    CHECK(wrong <= 50);
}

TEST_CASE("seven workers finish 128 commits in three rounds of builds") {
    Random random(5);
    const auto result = run_bisection(random, {.culprits = {77}, .noise = 0.005, .jobs = 7});
    CHECK(result.gaps.at(0).last == 77);
    CHECK(result.build_rounds == 3);
}

TEST_CASE("a culprit in a broken stretch is named with the whole stretch") {
    Random random(5);
    const auto result = run_bisection(random, {.culprits = {41}, .broken = {40, 41, 42, 43}});
    CHECK(result.gaps.at(0).after == 39);
    CHECK(result.gaps.at(0).last == 44);
}

TEST_CASE("three culprits are all found") {
    Random random(5);
    CHECK(run_bisection(random, {.culprits = {20, 70, 100}, .noise = 0.01}).gaps.size() == 3);
}

TEST_SUITE_END();

TEST_CASE("ends that do not differ cost two builds") {
    Random random(5);
    const auto result = run_bisection(random, {});
    CHECK(result.outcome == Outcome::not_reproduced);
    CHECK(result.builds == 2);
}
