#include "config/bisection.h"

#include <doctest/doctest.h>

using namespace regress;
using namespace regress::config;
using doctest::Approx;

namespace {

Settings settings_from(const std::string& text) {
    return read_settings(Yaml::parse(text, "regress.yaml"));
}

} // namespace

TEST_CASE("later rules override earlier ones, owners add up, and a rule outranks the general smallest effect") {
    auto settings = settings_from("min_effect: 2\nbenchmarks:\n- {match: 'a*', min_effect: 5, owners: ['@x']}\n"
                                  "- {match: ab, metric: time, min_effect: 7%, budget: 16 ms, owners: [y]}\n");
    CHECK(settings.policy({"b", "time"}).min_effect == Approx(0.02));
    CHECK(settings.policy({"ab", "memory"}).min_effect == Approx(0.05));
    const auto policy = settings.policy({"ab", "time"});
    CHECK(policy.min_effect == Approx(0.07));
    CHECK(policy.budget.value_or(0) == Approx(0.016));
    CHECK(policy.owners == std::vector<std::string>{"x", "y"});
    settings.min_effect = 0.1;
    settings.filters = {"b"};
    CHECK(settings.policy({"ab", "time"}).min_effect == Approx(0.07));
    CHECK(settings.policy({"ac", "time"}).ignore);
}

TEST_CASE("settle_after is days, unless it has a unit") {
    CHECK(settings_from("settle_after: 10").settle_after == 864'000);
    CHECK(settings_from("settle_after: 2 days").settle_after == 172'800);
    CHECK(settings_from("settle_after: 12 h").settle_after == 43'200);
}

TEST_CASE("a slip names its place") {
    CHECK_THROWS_WITH(settings_from("benchmarks:\n- {mach: a}"), doctest::Contains("regress.yaml: line 2"));
}

TEST_CASE("a signal's config reads back") {
    SignalView signal{.start_commit = "1234e56", .end_commit = "b"};
    signal.episodes = {{.key = intern({"a: b", "time"}), .move = {1, 1.1, 0.1}}};
    const auto config = read_bisection(Yaml::parse(bisection_yaml(signal, {.run = "x > \"$Y\""}), "b.yaml"), {});
    CHECK(config.start == "1234e56");
    CHECK(config.tests == std::vector<std::string>{"a: b"});
    CHECK(config.threshold.value_or(0) == Approx(0.05));
    CHECK(config.recipe.run == "x > \"$Y\"");
}
