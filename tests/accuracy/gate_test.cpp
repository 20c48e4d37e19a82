#include "analysis/verdicts/compare.h"
#include "model/gate.h"
#include "model/runs.h"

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
