#include "simulation.h"

#include "analysis/nightly/nightly.h"
#include "stats/robust.h"

#include <fmt/format.h>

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
        machine.push_back(0.005 * normal(random) + (chance(random, 0.03) ? uniform(random, 0.03, 0.1) : 0));
    }
    for (std::size_t b = 0; b < benchmarks; ++b) {
        Series series{key(b)};
        series.points.reserve(nights);
        const double share = uniform(random, 0.5, 1.5);
        const double rho = b % 5 == 1 ? 0.4 : 0;
        double state = normal(random);
        for (std::size_t night = 0; night < nights; ++night) {
            state = rho * state + std::sqrt(1 - rho * rho) *
                                      (b % 5 == 2 ? 0.8 * std::student_t_distribution(3.0)(random) : normal(random));
            series.points.push_back({0.01 * std::exp(noise_of(b) * state + share * machine[night]), RunIndex(night)});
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

std::vector<SignalView> told_signals(const History& history, const config::Settings& settings) {
    std::vector<SignalView> all;
    static_cast<void>(analysis::judge(history, settings, [&](RunIndex /*run*/, const std::vector<SignalView>& signals) {
        std::ranges::copy_if(signals, std::back_inserter(all),
                             [](const SignalView& signal) { return signal.state == SignalState::fresh; });
    }));
    return all;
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

} // namespace regress::simulation
