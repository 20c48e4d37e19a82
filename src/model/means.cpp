#include "model/means.h"

#include <cassert>
#include <cmath>
#include <numeric>

namespace regress {
namespace {

constexpr const char* statistic_dimension = "of iterations";
constexpr const char* mean_statistic = "mean";

std::optional<double> trial_mean(const Trial& trial) {
    if (trial.kept_mean != 0) {
        return trial.kept_mean;
    }
    if (trial.iterations.size() <= trial.warmup) {
        return std::nullopt;
    }
    return std::accumulate(trial.iterations.begin() + trial.warmup, trial.iterations.end(), 0.0) /
           static_cast<double>(trial.iterations.size() - trial.warmup);
}

} // namespace

std::optional<double> iteration_mean(const Measurement& measurement) {
    if (measurement.trials.empty()) {
        return std::nullopt;
    }
    double sum = 0;
    for (const auto& trial : measurement.trials) {
        const auto mean = trial_mean(trial);
        if (!mean) {
            return std::nullopt;
        }
        sum += *mean;
    }
    return sum / static_cast<double>(measurement.trials.size());
}

std::optional<double> mean_of(const Measurement& measurement) {
    if (measurement.trials.empty()) {
        return std::nullopt;
    }
    return iteration_mean(measurement).value_or(measurement.value);
}

void keep_mean(Trial& trial) {
    trial.kept_mean = trial_mean(trial).value_or(0);
}

Key mean_key(Key key) {
    auto own = *key;
    own.dimensions[statistic_dimension] = mean_statistic;
    return intern(std::move(own));
}

bool is_mean_key(Key key) {
    const auto found = key->dimensions.find(statistic_dimension);
    return found != key->dimensions.end() && found->second == mean_statistic;
}

Key median_key(Key key) {
    if (!is_mean_key(key)) {
        return key;
    }
    auto own = *key;
    own.dimensions.erase(statistic_dimension);
    return intern(std::move(own));
}

Point mean_point(Point point) {
    assert(point.has_mean());
    point.value *= std::exp(point.skew());
    point.skew_steps = Point::unknown_skew;
    return point;
}

} // namespace regress
