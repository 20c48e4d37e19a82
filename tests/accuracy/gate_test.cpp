#include "analysis/verdicts/compare.h"
#include "model/gate.h"
#include "model/runs.h"
#include "simulated_machine.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <random>

using namespace regress;

namespace {

/// One metric of a suite: how much each benchmark's figure varies between runs, and how much all of them do together.
struct Column {
    const char* metric;
    const char* unit;
    double noise = 0;
    double shared = 0;
    Better better = Better::lower;
};

struct Suite {
    const char* name;
    std::size_t benchmarks;
    std::vector<Column> columns;
};

const std::vector<Column> compiler{{"speedup", "x", 0.028, 0, Better::higher},
                                   {"abs_latency", "s", 0.02},
                                   {"compilation_latency", "s", 0.02, 0.02},
                                   {"compression_ratio", "x", 0, 0, Better::higher},
                                   {"eager_peak_mem", "B"},
                                   {"dynamo_peak_mem", "B"},
                                   {"graph_breaks", "count"}};
const std::vector<Column> server{{"output_throughput", "tokens/s", 0.01, 0.005, Better::higher},
                                 {"median_tpot_ms", "s", 0.003},
                                 {"median_ttft_ms", "s", 0.02},
                                 {"p99_ttft_ms", "s", 0.07},
                                 {"peak_memory", "B", 0.001}};

const std::vector<Suite> suites{{"30 compiled models", 30, compiler},
                                {"5 compiled models", 5, compiler},
                                {"20 servers", 20, server},
                                {"one server", 1, server},
                                {"timings beside counts that vary",
                                 40,
                                 {{"time", "s", 0.01, 0.01}, {"collections", "count", 0.05}, {"allocated", "B"}}},
                                {"bare figures, most of them exact", 20, {{"a", "", 0.02}, {"b", ""}, {"c", ""}}}};

/// The first benchmark's noisy figures are worse by a factor.
Run measure(const Suite& suite, std::size_t repeats, double factor, std::mt19937_64& random) {
    std::normal_distribution<double> normal;
    std::vector<Run> runs(repeats);
    for (auto& run : runs) {
        for (const auto& column : suite.columns) {
            const double machine = column.shared * normal(random);
            for (std::size_t b = 0; b < suite.benchmarks; ++b) {
                const double loss = b == 0 && column.noise > 0 ? std::log(factor) : 0;
                run.measurements.push_back(
                    {intern({"b" + std::to_string(b), column.metric, {}, column.unit, column.better}),
                     (1000.123 + static_cast<double>(b)) * std::exp(machine + column.noise * normal(random) +
                                                                    (column.better == Better::lower ? loss : -loss))});
            }
        }
    }
    return merge(std::move(runs));
}

double share_red(const Suite& suite, std::size_t repeats, double factor, int gates) {
    std::mt19937_64 random(suite.benchmarks + repeats);
    const Gate gate{{Verdict::regressed}};
    int red = 0;
    for (int i = 0; i < gates; ++i) {
        const auto base = measure(suite, repeats, 1, random);
        const auto report = analysis::compare(base, measure(suite, repeats, factor, random), {});
        red += std::ranges::any_of(report.rows, [&](const Comparison& row) { return gate.fails(row); }) ? 1 : 0;
    }
    return red / static_cast<double>(gates);
}

} // namespace

TEST_CASE("in mixed suites, the same code seldom fails a gate, and a plain slowdown mostly does" *
          doctest::test_suite("simulation")) {
    for (const auto& suite : suites) {
        for (const std::size_t repeats : {1U, 3U}) {
            const double same = share_red(suite, repeats, 1, 200);
            const double slower = share_red(suite, repeats, 1.5, 40);
            MESSAGE(std::string(suite.name), ", ", repeats, " a side: ", same, " red on the same code, ", slower,
                    " when slower");
            CHECK(same <= 0.05);
            CHECK(slower >= 0.75);
        }
    }
}

TEST_CASE("large losses in some benchmarks hide no smaller one in another" * doctest::test_suite("simulation")) {
    const auto caught_beside = [](std::ptrdiff_t doubled) {
        std::mt19937_64 random(1);
        const Suite suite{"", 30, {{"time", "s", 0.015}}};
        int caught = 0;
        for (int i = 0; i < 200; ++i) {
            const auto base = measure(suite, 1, 1, random);
            auto next = measure(suite, 1, 1.3, random);
            std::for_each_n(next.measurements.rbegin(), doubled, [](Measurement& one) { one.value *= 2; });
            const auto rows = analysis::compare(base, next, {}).rows;
            caught +=
                std::ranges::find(rows, base.measurements[0].key, &Comparison::key)->verdict() == Verdict::regressed
                    ? 1
                    : 0;
        }
        return caught;
    };
    MESSAGE(caught_beside(0), " of 200 alone, and ", caught_beside(12), " beside twelve that doubled");
    CHECK(caught_beside(12) >= caught_beside(0) - 20);
}

TEST_CASE("on 1,319 paired questions, a drop of three points is caught, and answers that only flip are not") {
    constexpr std::uint32_t questions = 1319;
    std::mt19937_64 random(1);
    const auto* key = intern({"sums", "acc", {{"questions", "1319"}}, "", Better::higher});
    // Three in four are right. A tenth of the answers flip, as between two quantisations of a small model.
    const auto share_red = [&](double drop) {
        int red = 0;
        for (int i = 0; i < 400; ++i) {
            std::array<Answers, 2> answers;
            std::array<double, 2> scores{};
            for (std::uint32_t question = 0; question < questions; ++question) {
                const bool was_right = simulation::chance(random, 0.75);
                const bool flips =
                    simulation::chance(random, was_right ? (0.05 + drop / 2) / 0.75 : (0.05 - drop / 2) / 0.25);
                scores[0] += (answers[0][question] = was_right ? 1 : 0) / questions;
                scores[1] += (answers[1][question] = was_right == flips ? 0 : 1) / questions;
            }
            const auto side = [&](std::size_t which) {
                return Run{
                    {},
                    {{key,
                      scores.at(which),
                      {{.centre = scores.at(which), .answers = std::make_shared<const Answers>(answers.at(which))}}}}};
            };
            red += Gate{{Verdict::regressed}}.answer(analysis::compare(side(0), side(1), {})) == Answer::passed ? 0 : 1;
        }
        return red / 400.0;
    };
    const double caught = share_red(0.03);
    const double false_alarms = share_red(0);
    MESSAGE(caught, " caught, ", false_alarms, " false alarms");
    CHECK(caught >= 0.8);
    CHECK(false_alarms <= 0.05);
}

TEST_CASE("a gate that spends few builds keeps its error rate among spells" * doctest::test_suite("simulation")) {
    constexpr int gates = 400;
    for (const bool keep_builds : {false, true}) {
        for (const std::size_t nights : {0U, 8U, 40U}) {
            for (const double deviation : {0.005, 0.02}) {
                simulation::Random random(7);
                simulation::Project project{
                    .step = 0.14, .keep_builds = keep_builds, .build_luck = 0.01, .max_runs = 100, .build_cost = 20};
                std::array<int, 2> stopped{};
                std::array<double, 2> builds{};
                for (std::size_t is_slower = 0; is_slower < 2; ++is_slower) {
                    project.culprits.assign(is_slower, 1);
                    for (int i = 0; i < gates; ++i) {
                        const auto gated =
                            simulation::run_gate(random, simulation::spells(random, deviation), project, nights);
                        stopped.at(is_slower) += gated.answer == Answer::passed ? 0 : 1;
                        builds.at(is_slower) += static_cast<double>(gated.builds) / gates;
                    }
                }
                MESSAGE("kept ", keep_builds, ", ", nights, " nights, noise ", deviation, ": ", stopped[0],
                        " harmless and ", stopped[1], " slower of ", gates, " stopped, in ", builds[0], " and ",
                        builds[1], " builds");
                CHECK(stopped[0] <= gates / 20);
                CHECK(stopped[1] >= gates * 3 / 4);
            }
        }
    }
}

TEST_CASE("runs that stop at a wanted precision hold the truth 95 times in 100" * doctest::test_suite("simulation")) {
    constexpr int tests = 1000;
    for (const double precision : {0.04, 0.02, 0.01}) {
        simulation::Random random(2);
        const simulation::Project project{.culprits = {1}, .step = 0.19, .max_runs = 200, .build_cost = 0};
        int held = 0;
        for (int i = 0; i < tests; ++i) {
            const auto move =
                simulation::run_gate(random, simulation::spells(random, 0.02), project, 0, precision).row.move;
            const auto [low, high] = move.interval.value_or(std::array{0.0, 0.0});
            held += low <= std::expm1(project.step) && std::expm1(project.step) <= high ? 1 : 0;
        }
        MESSAGE("within ", precision, ": ", held, " of ", tests);
        CHECK(held >= 936); // 95% less two standard errors
    }
}
