#include "stats/effects.h"

#include "stats/distributions.h"
#include "stats/robust.h"
#include "support/parallel.h"

#include <Eigen/Core>

#include <algorithm>
#include <numbers>

namespace regress::stats {
namespace {

// Bins of log ratios from 1% to a factor of 160.
constexpr int bins = 9;
constexpr double smallest = 0.01;
constexpr int points_per_bin = 8;

// The prior counts as twenty benchmarks, of which four in five did not change.
constexpr double unchanged_count = 16;
constexpr double changed_count = 4;

// The sum of the normal quantiles for a two-sided 5% test and for 80% power.
constexpr double power_z = 1.96 + 0.8416;

using Row = Eigen::Array<double, 1 + 2 * bins, 1>; // no change; rises; falls

Row likelihoods(const Estimate& estimate) {
    const auto density = [&](double distance, double error) {
        return std::pow(1 + square(distance / error) / estimate.degrees, -(estimate.degrees + 1) / 2) / error;
    };
    Row row = Row::Constant(1e-300);
    row[0] += density(estimate.value, estimate.error);
    const double size = std::min(std::abs(estimate.value), smallest * (1U << unsigned{bins}));
    const int same_side = estimate.value > 0 ? 1 : 1 + bins;
    const int other_side = estimate.value > 0 ? 1 + bins : 1;
    for (int point = 0; point < bins * points_per_bin; ++point) {
        const double effect = smallest * std::exp2((point + 0.5) / points_per_bin);
        // A sharp estimate must not fall between two points.
        const double error = std::hypot(estimate.error, effect * std::numbers::ln2 / points_per_bin / 2);
        row[same_side + point / points_per_bin] += density(size - effect, error) / points_per_bin;
        row[other_side + point / points_per_bin] += density(size + effect, error) / points_per_bin;
    }
    return row / row.maxCoeff();
}

} // namespace

double Estimate::p_value() const {
    return student_two_sided(value / error, degrees);
}

double Estimate::margin() const {
    return error * student_quantile(0.975, degrees);
}

std::vector<double> change_probabilities(std::span<const Estimate> estimates) {
    std::vector<Row> rows(estimates.size());
    parallel_for(rows.size(), 256, [&](std::size_t i) { rows[i] = likelihoods(estimates[i]); });
    Row prior = Row::Constant(changed_count / (2 * bins));
    prior[0] = unchanged_count;
    const auto posterior = [](const Row& row, const Row& weights) -> Row {
        return row * weights / (row * weights).sum();
    };
    Row weights = prior;
    Row counts = prior;
    for (int round = 0; round < 40; ++round) {
        weights = std::exchange(counts, prior);
        for (const auto& row : rows) {
            counts += posterior(row, weights);
        }
    }
    std::vector<double> probabilities;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        // A benchmark is left out of the weights that judge it.
        const Row own = posterior(rows[i], counts - posterior(rows[i], weights));
        probabilities.push_back(own.segment(estimates[i].value > 0 ? 1 : 1 + bins, bins).sum());
    }
    return probabilities;
}

double calling_threshold(std::vector<double> probabilities, double certainty) {
    std::ranges::sort(probabilities, std::greater{});
    double threshold = certainty;
    double expected_false = 0;
    for (std::size_t i = 0; i < probabilities.size() && probabilities[i] > 0.5; ++i) {
        expected_false += 1 - probabilities[i];
        if (expected_false <= real(i + 1) * (1 - certainty) / 6) {
            threshold = std::min(threshold, probabilities[i]);
        }
    }
    return threshold;
}

// The 1 is Guenther's (1981) allowance for estimating the variance.
double trials_to_detect(double effect, double trial_deviation) {
    return std::ceil(2 * square(power_z * trial_deviation / effect) + 1);
}

} // namespace regress::stats
