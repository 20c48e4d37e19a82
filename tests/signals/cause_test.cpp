#include "signals/cause.h"

#include "simulation.h"

#include <doctest/doctest.h>

using namespace regress;
using signals::cause_of;
using signals::clock_explains;

namespace {

/// A timing's step, while the clock went from 2,000 MHz to another.
Episode clocked(double factor, double clock) {
    return {.key = simulation::key(0),
            .move = move_between(1, factor, Better::lower),
            .grounds = {.clock = {{2000, clock}}}};
}

/// Across new commits, some of the forty benchmarks of one machine got 20% slower.
Signal slowdown(Cause recorded, std::size_t benchmarks) {
    Signal signal{.recorded_cause = recorded, .start = {.commit = "a"}, .end = {.commit = "b"}};
    for (std::size_t b = 0; b < benchmarks; ++b) {
        signal.episodes.push_back(
            {.key = simulation::key(b), .move = move_between(1, 1.2, Better::lower), .grounds = {.suite_size = 40}});
    }
    return signal;
}

} // namespace

TEST_CASE("the clock explains a change of speed that it made at least half of") {
    CHECK(clock_explains(clocked(1.25, 1600)));
    CHECK(clock_explains(clocked(1.25, 1750)));
    CHECK(clock_explains(clocked(0.8, 2500)));
    CHECK_FALSE(clock_explains(clocked(1.25, 1900)));
    CHECK_FALSE(clock_explains(clocked(1.25, 2500)));
    CHECK_FALSE(clock_explains(clocked(0.8, 1600)));
}

TEST_CASE("the clock explains a fall in throughput, but no count, no noise, and nothing unless it was recorded") {
    auto episode = clocked(1.25, 1600);
    bool is_explained = false;
    SUBCASE("throughput") {
        episode.key = intern({"serve", "throughput", {}, "tokens/s", Better::higher});
        episode.move = move_between(100, 80, Better::higher);
        is_explained = true;
    }
    SUBCASE("a count") {
        episode.key = intern({"serve", "allocations", {}, "count"});
    }
    SUBCASE("noise") {
        episode.kind = Kind::variance;
    }
    SUBCASE("no clock") {
        episode.grounds.clock.reset();
    }
    CHECK(clock_explains(episode) == is_explained);
}

TEST_CASE("a new version, host or clock is recorded as the environment") {
    const auto recorded = [](const Episode& episode, const KeyChanges& changes = {}) {
        Finding finding{.episode = episode};
        signals::record_cause(finding, Cause::code, changes);
        return finding.recorded_cause;
    };
    auto episode = clocked(1.25, 2000);
    CHECK(recorded(episode) == Cause::code);
    CHECK(recorded(episode, {{{.name = "os", .before = "10", .after = "11"}}, true}) == Cause::environment);
    CHECK(recorded(episode, {{{.name = "setting batch", .before = "8", .after = "16"}}, false}) == Cause::unknown);
    CHECK(recorded(clocked(1.25, 1600)) == Cause::environment);
    episode.grounds.follows_host = true;
    CHECK(recorded(episode) == Cause::environment);
}

TEST_CASE("beside new commits, a new environment excuses much of a suite but not a few benchmarks") {
    CHECK(cause_of(slowdown(Cause::environment, 30)) == Cause::environment);
    auto few = slowdown(Cause::environment, 2);
    CHECK(cause_of(few) == Cause::unknown);
    SUBCASE("unless the commit is the same") {
        few.end.commit = few.start.commit;
    }
    SUBCASE("unless the clock explains it") {
        few.episodes[0].grounds.clock = {2000, 1600};
    }
    SUBCASE("unless the benchmark has a new version") {
        few.episodes[0].grounds.has_new_version = true;
    }
    CHECK(cause_of(few) == Cause::environment);
}

TEST_CASE("a whole suite that slows on one machine may be a fault of that machine") {
    auto signal = slowdown(Cause::code, 40);
    signal.suite_wide = true;
    CHECK(cause_of(signal) == Cause::unknown);
    SUBCASE("but not on two") {
        signal.episodes[1].key = intern({"b", "time", {{"machine", "second"}}, "s"});
    }
    SUBCASE("but not if one benchmark went many times as far") {
        signal.episodes[1].move = move_between(1, 10, Better::lower);
    }
    CHECK(cause_of(signal) == Cause::code);
}

TEST_CASE("in a pool, a level that was visited before may be another kind of machine") {
    auto signal = slowdown(Cause::code, 1);
    auto& grounds = signal.episodes[0].grounds;
    grounds.visits = 3;
    grounds.longest_visit = 1;
    CHECK(cause_of(signal) == Cause::code);
    grounds.is_pool = true;
    CHECK(cause_of(signal) == Cause::unknown);
    grounds.visits = 1;
    CHECK(cause_of(signal) == Cause::code);
}
