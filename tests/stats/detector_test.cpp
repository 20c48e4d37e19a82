#include "simulation.h"
#include "stats/detect/advance.h"
#include "stats/detect/level_path.h"
#include "stats/detect/serialization.h"
#include "stats/noise/kinds.h"
#include "stats/robust.h"

#include <doctest/doctest.h>

#include <set>

using namespace regress;
using namespace regress::stats;
using doctest::Approx;
using simulation::normal;
using simulation::Random;

namespace {

/// The integral over the level of the values' likelihood, times `prior`.
double marginal(std::span<const double> values, double scale, const NoiseDensity& density,
                const std::function<double(double)>& prior) {
    constexpr double step = 1e-4;
    double sum = 0;
    for (int i = -3000; i <= 3000; ++i) {
        double product = step * prior(i * step);
        for (const double value : values) {
            product *= density((value - i * step) / scale);
        }
        sum += product;
    }
    return sum;
}

std::string saved(State& state) {
    std::ostringstream bytes;
    cereal::BinaryOutputArchive{bytes}(state);
    return bytes.str();
}

} // namespace

TEST_CASE("a tracker's Bayes factor is the integral that its model states") {
    Random random(3);
    const NoisePrior prior{.scale = 0.01};
    Tracker tracker(0.01);
    std::vector<double> values;
    for (std::size_t run = 0; run < 44; ++run) {
        values.push_back(0.01 * normal(random) + (run >= 40 ? 0.03 : 0));
        tracker.observe(Turn(run), values.back(), 1, 1e-4, prior);
    }
    const auto steps = tracker.weigh(0, prior);
    REQUIRE(steps);
    const double scale = tracker.noise().cautious_scale();
    auto density = shape_of(tracker.residuals(0, 40), tracker.noise().scale, prior);
    density.temper(tracker.noise().rho / 2);
    const auto flat = [](double /*level*/) { return 1.0; };
    const auto all = std::span(values);
    const double before = mean(all.first(40));
    const double exact =
        marginal(all.first(40), scale, density, flat) *
        marginal(all.last(4), scale, density, [&](double level) { return size_density(level - before, 2 * scale); }) /
        marginal(all, scale, density, flat);
    REQUIRE(exact > 20);
    // With 39 residuals, one part in a hundred of the evidence is put down to the scale's own error.
    CHECK(std::abs(std::log((*steps)[3].bayes) - 0.99 * std::log(exact)) < 0.7);
    CHECK((*steps)[3].size == Approx(mean(all.last(4)) - before).epsilon(0.005));
}

TEST_CASE("a tracker forgets old runs, and keeps their numbers right past sixteen bits") {
    Tracker tracker(0.01);
    for (std::size_t run = 65'000; run < 66'000; run += 2) {
        tracker.observe(Turn(run), 0, 1, 1e-4, {});
    }
    CHECK(tracker.points().size() <= result_memory);
    CHECK(tracker.turn_of(tracker.index_of(Turn(65'901))) == Turn(65'902));
}

TEST_CASE("the chance that an announced shift lasts converges on the machine's own record") {
    Durations durations;
    CHECK(durations.survival_of_announced(0) == 1);
    for (int result = 0; result < 10000; ++result) {
        durations.see_announced(result % 10 == 0, 1);
    }
    CHECK(std::abs(durations.survival_of_announced(6) - std::pow(0.9, 6)) < 0.005);
}

TEST_CASE("durations converge on the true survival, and keep sizes and series apart") {
    Random random(1);
    Durations durations;
    // Shifts of 4% end with probability 0.3 at each of their first three results, and then last.
    for (int shift = 0; shift < 4000; ++shift) {
        bool has_ended = false;
        for (std::size_t age = 1; age < shift_horizon && !has_ended; ++age) {
            has_ended = age <= 3 && simulation::chance(random, 0.3);
            durations.see(0.04, age, has_ended, 1);
        }
    }
    CHECK(std::abs(durations.survival(0.04, 1, 9, {}) - 0.7 * 0.7 * 0.7) < 0.02);
    CHECK(std::abs(durations.survival(0.04, 3, 9, {}) - 0.7) < 0.03);
    CHECK(durations.survival(0.04, 4, 9, {}) > 0.99);
    CHECK(durations.survival(1, 1, 9, {}) > 0.97);
    const std::vector<Disturbance> restless(3, {0.04F, 3});
    CHECK(durations.survival(0.04, 3, 9, restless) < 0.4);
}

TEST_CASE("jump probabilities are the sum over every segmentation") {
    const std::vector values{0.1, -0.4, 0.3, 0.0, 3.6, 2.9, 3.4, 3.1};
    const auto& density = NoiseDensity::generic();
    const auto jumps = jump_probabilities(values, std::vector(8, 1.0), std::vector(8, 0.05), density);
    // The prior on a new level is flat; its height is the one free number, and cancels between places.
    std::array<double, 8> one_jump{};
    const auto likelihood = [&](std::span<const double> part) {
        std::vector<double> scaled(part.begin(), part.end());
        std::ranges::for_each(scaled, [](double& value) { value /= 30; });
        return marginal(scaled, 1.0 / 30, density, [](double /*level*/) { return 1.0; });
    };
    for (std::size_t place = 1; place < values.size(); ++place) {
        one_jump[place] = likelihood(std::span(values).first(place)) * likelihood(std::span(values).subspan(place));
    }
    CHECK(std::ranges::max_element(jumps) - jumps.begin() == 4);
    for (const std::size_t place : {3U, 5U}) {
        CHECK(std::abs(std::log(jumps[place] / jumps[4] / (one_jump[place] / one_jump[4]))) < 0.7);
    }
}

TEST_CASE("runs that take turns are two kinds of machine, and a before and an after are not") {
    const auto split = [](const std::function<bool(std::size_t)>& is_other) {
        Random random(1);
        Deviations runs(24, std::vector<double>(6));
        for (std::size_t run = 0; run < runs.size(); ++run) {
            for (std::size_t b = 0; b < 6; ++b) {
                runs[run][b] = normal(random) + (is_other(run) ? 4 * (real(b) - 2.5) : 0);
            }
        }
        return split_kind(runs, std::vector(6, 0.01), {}, 4).value_or(Split{}).is_other;
    };
    std::vector<bool> thirds(24);
    for (std::size_t run = 0; run < thirds.size(); ++run) {
        thirds[run] = run % 3 == 0;
    }
    CHECK(split([](std::size_t run) { return run % 3 == 0; }) == thirds);
    CHECK(split([](std::size_t run) { return run >= 15; }).empty());
    CHECK(split([](std::size_t /*run*/) { return false; }).empty());
}

TEST_CASE("a state stops growing, and one that was saved goes on exactly as it would have") {
    Random random(2);
    State kept;
    for (int b = 0; b < 10; ++b) {
        add_benchmark(kept, {});
    }
    State loaded;
    std::size_t early_size = 0;
    std::set<std::size_t> told;
    for (std::size_t run = 0; run < 400; ++run) {
        std::vector<Reading> readings;
        for (std::uint32_t b = 0; b < 10; ++b) {
            readings.push_back({.benchmark = b, .value = 0.01 * normal(random) + (b == 0 ? 0.2 * real(run / 50) : 0)});
        }
        const auto bytes = saved(kept);
        early_size = run == 150 ? bytes.size() : early_size;
        CHECK((run < 150 || bytes.size() < early_size * 11 / 10));
        std::istringstream stream(bytes);
        cereal::BinaryInputArchive{stream}(loaded);
        const auto one = advance(kept, readings, {});
        const auto other = advance(loaded, readings, {});
        loaded = {};
        REQUIRE(one.size() == other.size());
        for (std::size_t i = 0; i < one.size(); ++i) {
            CHECK(one[i].probability == other[i].probability);
            if (one[i].certain && one[i].benchmark == 0) {
                told.insert(one[i].place.onset);
            }
        }
    }
    CHECK(told == std::set<std::size_t>{50, 100, 150, 200, 250, 300, 350});
}
