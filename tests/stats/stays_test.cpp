#include "stats/levels/stays.h"

#include "made_up.h"

#include <doctest/doctest.h>

#include <string_view>

using namespace regress;
using namespace regress::stats;
using doctest::Approx;
using made_up::timing;
using made_up::Values;

namespace {

constexpr Beyond high{.boundary = 0.1};

/// A `#` is 0.2, and a `.` is 0.
Values drawn(std::string_view picture) {
    Values values;
    for (const char mark : picture) {
        values.push_back(mark == '#' ? 0.2 : 0);
    }
    return values;
}

std::array<std::size_t, 4> counts_of(const Visits& visits) {
    return {visits.count, visits.longest, visits.results, visits.among};
}

double log_beta(double a, double b) {
    return std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b);
}

} // namespace

TEST_CASE("visits are counted on one side of a boundary") {
    const auto values = drawn("..#...###..##.");
    CHECK(counts_of(visits_in(values, high)) == counts_of({.count = 3, .longest = 3, .results = 6, .among = 14}));
    CHECK(counts_of(visits_in(values, {.boundary = 0.1, .is_above = false})) ==
          counts_of({.count = 4, .longest = 3, .results = 8, .among = 14}));
    CHECK(counts_of(visits_in({}, high)) == counts_of({}));
}

TEST_CASE("visits are forgotten behind a long stay, and with time") {
    const auto after_stay = drawn(".#." + std::string(long_stay, '#') + "..##.");
    CHECK(counts_of(visits_in(after_stay, high)) == counts_of({.count = 1, .longest = 2, .results = 2, .among = 5}));
    CHECK(visits_in(drawn("#" + std::string(visit_memory - 1, '.')), high).count == 1);
    CHECK(visits_in(drawn("#" + std::string(visit_memory, '.')), high).count == 0);
}

TEST_CASE("the chance that a visit lasts is the Beta posterior's") {
    // With p ~ Beta(a, b), a visit that has begun lasts n results with the chance E[p^n] / E[p].
    for (const Visits& visits : {Visits{}, {.among = 40}, {.count = 3, .longest = 4, .results = 9, .among = 30}}) {
        const double a = 0.3 + real(visits.results);
        const double b = 6 + real(visits.among - visits.results);
        for (const std::size_t results : {1U, 2U, 3U, 10U}) {
            CHECK(std::log(chance_of_lasting(visits, results)) ==
                  Approx(log_beta(a + real(results), b) - log_beta(a + 1, b)));
        }
    }
}

TEST_CASE("a stay is a level where the series has not been, and no level where it keeps going") {
    const auto stay = stay_at(drawn("....................####..."), 20, timing);
    REQUIRE(stay);
    CHECK(stay->end == 24);
    CHECK(stay->size == 0.2);
    CHECK(stay->probability > 0.9);
    CHECK_FALSE(stay_at(drawn("..###..####..###....###..."), 20, timing));
    CHECK(stay_at(drawn("..###..####..###....################"), 20, timing));
}

TEST_CASE("no stay begins at a spike, or where nothing jumps") {
    CHECK_FALSE(stay_at(drawn("..........#....."), 10, timing));
    CHECK_FALSE(stay_at(drawn("..........#....."), 11, timing));
    CHECK_FALSE(stay_at(drawn("..........##...."), 10, timing));
    CHECK_FALSE(stay_at(drawn("..........######"), 11, timing));
}
