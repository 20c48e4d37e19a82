#include "stats/levels/offsets.h"

#include "simulation.h"

#include <doctest/doctest.h>

using namespace regress;
using namespace regress::stats;
using simulation::normal;
using simulation::Random;

namespace {

constexpr double noise = 0.005;

struct Pool {
    std::vector<double> values;
    std::vector<Host> hosts;

    void add(Random& random, Host host, double level) {
        hosts.push_back(host);
        values.push_back(level + noise * normal(random));
    }

    /// One for each value, even if all are 0.
    [[nodiscard]] std::vector<double> offsets() const {
        auto found = host_offsets(values, hosts, noise / 10);
        found.resize(values.size());
        return found;
    }
};

double largest_miss(const std::vector<double>& found, const std::vector<double>& truth) {
    double largest = 0;
    for (std::size_t i = 0; i < truth.size(); ++i) {
        largest = std::max(largest, std::abs(found[i] - truth[i]));
    }
    return largest;
}

} // namespace

TEST_CASE("one host, or none, has no offset") {
    const std::vector<double> values{1, 1, 2, 2};
    CHECK(host_offsets(values, {}, noise).empty());
    CHECK(host_offsets(values, std::vector<Host>(4, {.kind = 1, .name = 7}), noise).empty());
}

TEST_CASE("the offsets of hosts that take turns are recovered, with or without a lasting step") {
    constexpr std::array adds{0.0, 0.2, -0.1};
    for (unsigned seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const double step = seed % 2 == 0 ? 0 : 0.3;
        Pool pool;
        std::vector<double> truth;
        for (int run = 0; run < 90; ++run) {
            const auto host = std::array{0U, 0U, 0U, 0U, 1U, 2U}[random() % 6];
            pool.add(random, {.name = host + 1}, adds[host] + (run < 45 ? 0 : step));
            truth.push_back(adds[host]);
        }
        CHECK(largest_miss(pool.offsets(), truth) < 4 * noise);
    }
}

TEST_CASE("a named host has its own offset beyond that of its kind") {
    Random random(1);
    Pool pool;
    std::vector<double> truth;
    for (std::size_t run = 0; run < 80; ++run) {
        const auto name = std::array{1U, 3U, 1U, 3U, 1U, 2U, 1U, 3U}[run % 8];
        truth.push_back(std::array{0.0, 0.1, 0.4}[name - 1]);
        pool.add(random, {.kind = name / 3, .name = name}, truth.back());
    }
    CHECK(largest_miss(pool.offsets(), truth) < 4 * noise);
}

TEST_CASE("a lasting step is not put down to a host that came with it") {
    Random random(1);
    Pool replaced;
    Pool renamed;
    Pool new_fleet;
    for (std::uint32_t run = 0; run < 60; ++run) {
        const bool is_later = run >= 35;
        const double level = is_later ? 0.3 : 0;
        replaced.add(random, {.name = is_later ? 2U : 1U}, level);
        renamed.add(random, {.name = run + 1}, level);
        new_fleet.add(random, {.name = (is_later ? 3U : 1U) + run % 2}, level);
    }
    const std::vector<double> none(60);
    CHECK(replaced.offsets() == none);
    CHECK(renamed.offsets() == none);
    CHECK(largest_miss(new_fleet.offsets(), none) < 4 * noise);
}

TEST_CASE("like hosts that run for days each absorb no lasting step, wherever it falls") {
    for (std::uint32_t onset = 1; onset < 30; ++onset) {
        CAPTURE(onset);
        Random random(onset);
        Pool pool;
        for (std::uint32_t run = 0; run < 30; ++run) {
            pool.add(random, {.name = run >= 12 && run < 18 ? 2U : 1U}, run < onset ? 0 : 0.3);
        }
        // A step that comes with a host's only visit is put off until the usual host shows it too.
        std::vector<double> expected(30);
        std::fill_n(expected.begin() + 12, onset == 12 ? 6 : 0, 0.3);
        CHECK(largest_miss(pool.offsets(), expected) < 4 * noise);
    }
}

TEST_CASE("a host that begins to throttle has an offset from then on") {
    Random random(1);
    Pool pool;
    std::vector<double> truth;
    for (std::size_t run = 0; run < 100; ++run) {
        const bool is_rare = run % 4 == 1;
        truth.push_back(is_rare && run >= 70 ? 0.2 : 0);
        pool.add(random, {.name = is_rare ? 2U : 1U}, truth.back());
    }
    CHECK(largest_miss(pool.offsets(), truth) < 4 * noise);
}
