#include "stats/levels/partition.h"

#include "made_up.h"

#include <doctest/doctest.h>
#include <rapidcheck.h>

using namespace regress;
using namespace regress::stats;
using doctest::Approx;
using made_up::timing;
using made_up::Values;
using simulation::normal;
using simulation::Random;

namespace {

using Places = std::vector<std::size_t>;

Values logs_of(Values values) {
    std::ranges::transform(values, values.begin(), [](double value) { return std::log(value); });
    return values;
}

Cut cut_at(std::size_t first) {
    return {.first = first, .range = {first, first}};
}

Places cuts_in(const Partition& found) {
    Places places;
    for (const auto& change : found.changes) {
        places.push_back(change.cut.first);
    }
    return places;
}

/// Steps of over twenty times the noise, at least a dozen values apart.
struct Staircase {
    Values values;
    Places steps;
};

Staircase staircase(Random& random) {
    Staircase drawn;
    double level = 0;
    for (auto levels = 1 + random() % 5; levels > 0; --levels) {
        for (auto count = long_stay + random() % 20; count > 0; --count) {
            drawn.values.push_back(level + simulation::uniform(random, -0.004, 0.004));
        }
        drawn.steps.push_back(drawn.values.size());
        level += (random() % 2 == 0 ? 1 : -1) * simulation::uniform(random, 0.1, 1);
    }
    drawn.steps.pop_back();
    return drawn;
}

} // namespace

TEST_CASE("no values have no level, and one value is its own") {
    CHECK(stats::partition({}, {}, timing).levels.empty());
    const auto found = stats::partition(Values{3}, {}, timing);
    REQUIRE(found.levels.size() == 1);
    CHECK(found.levels[0].value == 3);
    CHECK(found.changes.empty());
}

TEST_CASE("plain steps are found with no proposal") {
    CHECK(rc::check([](std::uint64_t seed) {
        Random random(seed);
        const auto [values, steps] = staircase(random);
        return cuts_in(stats::partition(values, {}, timing)) == steps;
    }));
}

TEST_CASE("proposals, however wrong, neither add to plain steps nor move them") {
    CHECK(rc::check([](std::uint64_t seed) {
        Random random(seed);
        const auto [values, steps] = staircase(random);
        std::vector<Cut> proposed;
        for (auto count = random() % 6; count > 0; --count) {
            proposed.push_back(cut_at(1 + random() % (values.size() - 1)));
        }
        return cuts_in(stats::partition(values, proposed, timing)) == steps;
    }));
}

TEST_CASE("values that are mirrored have the same cuts") {
    CHECK(rc::check([](std::uint64_t seed) {
        Random random(seed);
        auto values = staircase(random).values;
        for (double& value : values) {
            value += 0.05 * normal(random);
        }
        auto cut = cut_at(1 + random() % (values.size() - 1));
        cut.expected = 0.1 * normal(random);
        const auto cuts = cuts_in(stats::partition(values, {cut}, timing));
        std::ranges::transform(values, values.begin(), std::negate{});
        cut.expected = -cut.expected;
        return cuts_in(stats::partition(values, {cut}, timing)) == cuts;
    }));
}

TEST_CASE("two proposals for one step are one change, which stands for both") {
    auto found = stats::partition(logs_of(made_up::stretches({{15, 1}, {15, 1.5}})), {cut_at(14), cut_at(16)}, timing);
    REQUIRE(cuts_in(found) == Places{15});
    std::ranges::sort(found.changes[0].cut.proposals);
    CHECK(found.changes[0].cut.proposals == Places{0, 1});
}

TEST_CASE("a faint step needs a proposal that goes its way, and must matter") {
    const auto values = logs_of(made_up::stretches({{30, 1}, {30, 1.025}}));
    auto cut = cut_at(30);
    cut.expected = 0.025;
    CHECK(stats::partition(values, {}, timing).changes.empty());
    CHECK(cuts_in(stats::partition(values, {cut}, timing)) == Places{30});
    CHECK(stats::partition(values, {cut}, {.least = 0.05, .floor = timing.floor}).changes.empty());
    cut.expected = -0.025;
    CHECK(stats::partition(values, {cut}, timing).changes.empty());
}

TEST_CASE("the scatter of values is their noise, with or without a step") {
    Random random(1);
    Values values(2000);
    std::ranges::generate(values, [&] { return 0.02 * normal(random); });
    CHECK(scatter_of(values) == Approx(0.02).scale(0).epsilon(0.06));
    std::ranges::for_each(std::span(values).last(700), [](double& value) { value += 5; });
    CHECK(scatter_of(values) == Approx(0.02).scale(0).epsilon(0.06));
}
