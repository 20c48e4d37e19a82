#include "analysis/levels/chart.h"

#include <doctest/doctest.h>

#include <cmath>

using namespace regress;
using doctest::Approx;

namespace {

/// The chart of some results, in which hindsight has found steps at these places.
Chart charted(const std::vector<double>& values, const std::vector<std::size_t>& steps = {}) {
    std::vector<Point> points;
    for (std::uint32_t run = 0; run < values.size(); ++run) {
        points.push_back({values[run], run});
    }
    SeriesFindings findings;
    findings.noise = findings.min_effect = 0.01;
    for (const auto step : steps) {
        findings.changes.push_back({.index = step, .run = step, .previous_run = step - 1});
    }
    const std::vector<double> effects(values.size());
    const std::vector<std::uint32_t> kinds(values.size());
    return analysis::chart_of(analysis::readings_of(points, analysis::Scale(values, Better::lower), effects, kinds),
                              findings);
}

/// Stretches of results, each of a length and a level, that go 1% below it, onto it, and 1% above it in turn.
std::vector<double> stretches(std::initializer_list<std::pair<std::size_t, double>> parts) {
    std::vector<double> values;
    for (const auto& [length, level] : parts) {
        for (std::size_t i = 0; i < length; ++i) {
            values.push_back(level * (0.99 + 0.01 * static_cast<double>(i % 3)));
        }
    }
    return values;
}

} // namespace

TEST_CASE("a chart has a level for results that stand apart together, though hindsight found none") {
    const auto chart = charted(stretches({{30, 1}, {3, 104}}));
    REQUIRE(chart.changes.size() == 1);
    CHECK(chart.changes[0].run == 30);
    CHECK(chart.changes[0].move.before == Approx(1));
    CHECK(chart.changes[0].move.after == Approx(104));
    CHECK(chart.spikes.empty());
}

TEST_CASE("a short level shows though it is within the noise of the whole history") {
    auto values = stretches({{44, 1}});
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = std::pow(values[i], 0.2) * (i >= 30 && i < 38 ? 0.965 : 1);
    }
    const auto chart = charted(values);
    REQUIRE(chart.changes.size() == 2);
    CHECK(std::pair(chart.changes[0].run, chart.changes[1].run) == std::pair<std::size_t, std::size_t>(30, 38));
}

TEST_CASE("two results apart are spikes, for which no level stands") {
    const auto chart = charted(stretches({{15, 1}, {2, 4}, {15, 1}}));
    CHECK(chart.changes.empty());
    CHECK(std::vector<std::size_t>(chart.spikes.begin(), chart.spikes.end()) == std::vector<std::size_t>{15, 16});
}

TEST_CASE("a step that hindsight put a result off goes where the results have it") {
    for (const std::size_t found : {14U, 15U, 16U}) {
        const auto chart = charted(stretches({{15, 1}, {15, 4}}), {found});
        REQUIRE(chart.changes.size() == 1);
        CHECK(chart.changes[0].run == 15);
    }
}

TEST_CASE("a chart's noise is that of its newest results") {
    auto values = stretches({{300, 1}});
    CHECK(charted(values).noise == Approx(0.01 * std::sqrt(2.0 / 3)).scale(0).epsilon(0.1));
    for (std::size_t i = 0; i < analysis::recent_results; ++i) {
        values.push_back(std::exp(i % 2 == 0 ? 0.06 : -0.06));
    }
    CHECK(charted(values).noise == Approx(0.06).scale(0).epsilon(0.1));
}
