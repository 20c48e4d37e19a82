#include "simulated_machine.h"

#include <doctest/doctest.h>

using namespace regress;
using namespace regress::simulation;

namespace {

struct Tally {
    int right = 0;
    int innocent = 0;
    int denied = 0;
    int covered = 0;
    double cost = 0; ///< the mean
};

Tally bisect_many(int repeats, Project project, const std::function<Noise(Random&)>& machine) {
    Random random(5);
    Tally tally;
    const bool has_culprit = project.step != 0;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        project.culprits.assign(has_culprit ? 1 : 0, 1 + random() % project.commits);
        const auto result = run_bisection(random, machine(random), project);
        tally.right += result.is_right(project) ? 1 : 0;
        tally.innocent += result.blames_innocent(project) ? 1 : 0;
        tally.denied += has_culprit && result.outcome == Outcome::not_reproduced ? 1 : 0;
        tally.cost += result.cost / repeats;
        for (const auto& move : project.fails ? std::vector<Move>{} : result.moves) {
            const auto [low, high] = move.interval.value_or(std::array<double, 2>{});
            CHECK(low * high > 0);
            tally.covered += low <= std::expm1(project.step) && std::expm1(project.step) <= high ? 1 : 0;
        }
    }
    return tally;
}

Noise in_spells(Random& random) {
    return spells(random, 0.02);
}

} // namespace

TEST_SUITE_BEGIN("simulation");

TEST_CASE("on a steady machine the search is right and cheap") {
    double spike_share = 0;
    double drift = 0;
    double most_cost = 80;
    SUBCASE("in plain noise") {}
    SUBCASE("among spikes") {
        spike_share = 0.1;
        most_cost = 100;
    }
    SUBCASE("on a machine that drifts") {
        drift = 0.002;
        most_cost = 110; // what it drifts during a build looks like luck
    }
    const auto tally = bisect_many(30, {.has_details = true},
                                   [&](Random& random) { return steady_noise(random, 0.02, spike_share, drift); });
    CHECK(tally.right == 30);
    CHECK(tally.covered >= 26);
    CHECK(tally.cost <= most_cost);
}

TEST_CASE("spells as large as the change blame no innocent") {
    Project project{.commits = 32, .step = 0.12, .threshold = 0.06};
    SUBCASE("with kept builds") {}
    SUBCASE("with one checkout, whose builds have luck of their own") {
        project.keep_builds = false;
        project.build_luck = 0.02;
    }
    SUBCASE("on nodes that are 20% apart") {
        project.nodes = 3;
        project.node_gap = 0.2;
        project.jobs = 7;
    }
    const auto tally = bisect_many(100, project, in_spells);
    CHECK(tally.innocent == 0);
    CHECK(tally.denied <= 1);
    CHECK(tally.right >= 96);
    CHECK(tally.covered >= 88);
}

TEST_CASE("spells alone are no change") {
    for (const bool keep_builds : {true, false}) {
        const auto tally =
            bisect_many(100, {.commits = 32, .step = 0, .threshold = 0.06, .keep_builds = keep_builds}, in_spells);
        CHECK(tally.innocent == 0);
        CHECK(tally.right >= 97);
    }
}

TEST_CASE("ab keeps its error rate among spells, and still finds a change") {
    for (const bool keep_builds : {true, false}) {
        Random random(5);
        Project project{.step = 0.15, .keep_builds = keep_builds, .build_luck = 0.02, .max_runs = 100};
        int wrong = 0;
        for (int repeat = 0; repeat < 400; ++repeat) {
            wrong += run_ab(random, in_spells(random), project).verdict() == Verdict::inconclusive ? 0 : 1;
        }
        CHECK(wrong <= 20);
        project.culprits = {1};
        int found = 0;
        for (int repeat = 0; repeat < 100; ++repeat) {
            found += run_ab(random, in_spells(random), project).verdict() == Verdict::regressed ? 1 : 0;
        }
        CHECK(found >= 90);
    }
}

TEST_CASE("lucky kept builds seldom mislead, with a change or without") {
    for (const double step : {0.0, 0.08}) {
        const auto tally = bisect_many(40, {.commits = 32, .step = step, .threshold = 0.03, .build_luck = 0.015},
                                       [](Random& random) { return steady_noise(random, 0.01); });
        CHECK(tally.innocent <= 1);
        CHECK(tally.right >= 37);
    }
}

TEST_CASE("with dear builds, a proof costs in proportion") {
    Project project{.commits = 32, .step = 0.22, .threshold = 0.07, .keep_builds = false, .build_cost = 20};
    double most_cost = 0;
    SUBCASE("for a step far beyond the history's noise") {
        project.past_noise = 0.01;
        most_cost = 210;
    }
    SUBCASE("for runs that fail now and then") {
        project.share = 0.3;
        project.fails = true;
        most_cost = 430;
    }
    const auto tally = bisect_many(30, project, [](Random& random) { return steady_noise(random, 0.01); });
    CHECK(tally.right == 30);
    CHECK(tally.cost <= most_cost);
}

TEST_CASE("among spells and with no threshold, most runs go between the ends") {
    Random random(5);
    std::size_t runs = 0;
    std::size_t at_ends = 0;
    for (std::size_t culprit = 3; culprit < 32; culprit += 3) {
        const auto result =
            run_bisection(random, spells(random, 0.04),
                          {.commits = 32, .culprits = {culprit}, .step = 0.25, .threshold = 0, .keep_builds = false});
        runs += result.runs;
        at_ends += result.runs_at_ends;
    }
    CHECK(2 * at_ends < runs);
}

TEST_CASE("seven workers finish 128 commits in three rounds of builds") {
    Random random(5);
    const auto result = run_bisection(random, steady_noise(random, 0.005), {.culprits = {77}, .jobs = 7});
    CHECK(result.gaps == std::vector<bisect::Gap>{{76, 77}});
    CHECK(result.build_rounds == 3);
}

TEST_CASE("a culprit in a broken stretch is named with the whole stretch") {
    Random random(5);
    const auto result =
        run_bisection(random, steady_noise(random, 0.02), {.culprits = {41}, .broken = {40, 41, 42, 43}});
    CHECK(result.gaps == std::vector<bisect::Gap>{{39, 44}});
}

TEST_CASE("three culprits are all found") {
    Random random(5);
    CHECK(run_bisection(random, steady_noise(random, 0.01), {.culprits = {20, 70, 100}}).gaps ==
          std::vector<bisect::Gap>{{19, 20}, {69, 70}, {99, 100}});
}

TEST_SUITE_END();

TEST_CASE("ends that do not differ cost two builds, and enough runs to show outliers") {
    Random random(5);
    const auto result = run_bisection(random, steady_noise(random, 0.002), {});
    CHECK(result.outcome == Outcome::not_reproduced);
    CHECK(result.builds == 2);
    CHECK(result.runs >= 24);
}
