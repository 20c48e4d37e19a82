#include "simulation.h"

#include "stats/robust.h"

#include <fmt/core.h>

#include <algorithm>

namespace regress::simulation {

using stats::real;

double normal(Random& random) {
    return std::normal_distribution()(random);
}

double uniform(Random& random, double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
}

Key key(std::size_t number, const std::string& unit) {
    return intern({fmt::format("bench_{:06}", number), "time", {}, unit});
}

double noise_of(std::size_t benchmark) {
    return 0.005 * std::pow(8, real(benchmark % 11) / 10);
}

History fleet(Random& random, std::size_t benchmarks, std::size_t nights) {
    History history;
    std::vector<double> machine;
    for (std::size_t night = 0; night < nights; ++night) {
        history.runs.push_back({.id = fmt::format("gh{}", night), .commit = fmt::format("c{}", night)});
        machine.push_back(0.005 * normal(random) + (uniform(random, 0, 1) < 0.03 ? uniform(random, 0.03, 0.1) : 0));
    }
    for (std::size_t b = 0; b < benchmarks; ++b) {
        Series series{key(b)};
        series.points.reserve(nights);
        const double share = uniform(random, 0.5, 1.5);
        const double rho = b % 5 == 1 ? 0.4 : 0;
        double state = normal(random);
        for (std::uint32_t night = 0; night < nights; ++night) {
            state = rho * state + std::sqrt(1 - rho * rho) *
                                      (b % 5 == 2 ? 0.8 * std::student_t_distribution(3.0)(random) : normal(random));
            series.points.push_back({0.01 * std::exp(noise_of(b) * state + share * machine[night]), night});
        }
        history.series.push_back(std::move(series));
    }
    return history;
}

void plant_step(Series& series, std::size_t night, double factor) {
    for (auto& point : series.points) {
        point.value *= point.run >= night ? factor : 1;
    }
}

History first_nights(History history, std::size_t nights) {
    history.runs.resize(nights);
    for (auto& series : history.series) {
        std::erase_if(series.points, [&](const Point& point) { return point.run >= nights; });
    }
    return history;
}

Run side(Random& random, std::span<const double> factors, std::size_t trials) {
    Run run;
    for (std::size_t b = 0; b < factors.size(); ++b) {
        Measurement measurement{key(b)};
        for (std::size_t trial = 0; trial < trials; ++trial) {
            measurement.value = 0.01 * factors[b] * std::exp(noise_of(b) * normal(random));
            measurement.trials.push_back({.centre = measurement.value});
        }
        run.measurements.push_back(std::move(measurement));
    }
    return run;
}

BisectionOutcome run_bisection(Random& random, const BisectionCase& setup) {
    constexpr std::size_t most_runs = 500;
    bisect::Evidence evidence{setup.commits, {{.threshold = setup.step / 2}}};
    BisectionOutcome result;
    std::set<std::size_t> built;
    const auto measure = [&](std::size_t position, std::size_t node) {
        result.builds += built.insert(position).second ? 1U : 0U;
        if (setup.broken.contains(position)) {
            evidence.broken.insert(position);
            return;
        }
        const auto steps = static_cast<double>(
            std::ranges::count_if(setup.culprits, [&](std::size_t culprit) { return culprit <= position; }));
        const double spike = uniform(random, 0, 1) < setup.spike_share ? uniform(random, 4, 20) * setup.noise : 0;
        const double value = setup.step * steps + setup.noise * normal(random) + spike +
                             setup.drift * real(result.runs) + setup.node_gap * real(node);
        evidence.tests[0].runs.push_back({value, position, result.runs++, node});
    };
    for (const auto end : {std::size_t{0}, setup.commits, setup.commits, std::size_t{0}}) {
        measure(end, 0);
    }
    while (result.runs < most_runs) {
        const auto posterior = bisect::infer(evidence);
        if (const auto outcome = bisect::conclusion(evidence, posterior, 0.99)) {
            result.outcome = *outcome;
            for (const auto gap : posterior.hypotheses[0].gaps) {
                result.gaps.push_back(posterior.gaps[gap]);
            }
            break;
        }
        const auto builds = result.builds;
        for (const auto position : bisect::choose_next(
                 evidence, posterior, {5, [&](std::size_t at) { return built.contains(at); }}, setup.jobs)) {
            const auto node = random() % setup.nodes;
            measure(position, node);
            if (setup.nodes > 1) {
                measure(position == 0 || (position != setup.commits && random() % 2 == 0) ? setup.commits : 0, node);
            }
        }
        result.build_rounds += result.builds > builds ? 1U : 0U;
    }
    return result;
}

} // namespace regress::simulation
