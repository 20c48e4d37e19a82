#include "analysis/levels/noise.h"

#include "analysis/levels/machine_levels.h"
#include "model/settle.h"
#include "stats/effects.h"

#include <unordered_map>

namespace regress::analysis {
namespace {

using stats::real;
using stats::square;

// A median of n iterations has pi / 2 times the variance of their mean.
constexpr double median_variance = 1.5708;
constexpr std::size_t least_nights = 2;

// A lone step fires at about five standard errors, and should within three nights of its first.
constexpr double firing_z = 5;
constexpr double nights_seen = 4;

struct Within {
    std::vector<double> iteration_variances;
    std::vector<double> counts;
    std::vector<double> trial_variances;
    std::vector<double> trials;
};

void gather(const Measurement& measurement, Within& within) {
    const auto centres = trial_centres(measurement);
    const double level = std::abs(median(centres));
    if (measurement.status != Status::ok || level == 0) {
        return;
    }
    for (const auto& trial : measurement.trials) {
        if (trial.count > 1) {
            within.iteration_variances.push_back(square(trial.spread / level));
            within.counts.push_back(trial.count);
        }
    }
    within.trials.push_back(real(centres.size()));
    if (centres.size() > 1) {
        within.trial_variances.push_back(stats::variance(centres) / square(level));
    }
}

/// Cochran's optimum for two-stage sampling: iterations in proportion to their share of the noise and to a run's cost.
NoiseBudget::Plan cheapest_plan(double per_iteration, double per_run, const NoiseQuestion& question) {
    const double iterations =
        std::clamp(std::ceil(std::sqrt(question.run_cost * per_iteration / std::max(per_run, 1e-8))), 1.0, 1e5);
    const double runs =
        stats::trials_to_detect(std::log1p(question.effect), std::sqrt(per_run + per_iteration / iterations));
    return {static_cast<std::size_t>(iterations), static_cast<std::size_t>(std::min(runs, 1e6))};
}

NoiseBudget split(Key key, const Within& within, const Segmentation& series, double shared_noise,
                  const NoiseQuestion& question) {
    NoiseBudget budget{key, series.results.size(), std::max(1.0, median(within.counts)),
                       std::max(1.0, median(within.trials))};
    const double per_iteration = median_variance * stats::mean(within.iteration_variances);
    const double from_iterations = per_iteration / budget.iterations;
    const double per_trial = std::max(0.0, stats::mean(within.trial_variances) - from_iterations);
    const double from_trials = (per_trial + from_iterations) / budget.trials;
    if (!within.counts.empty()) {
        budget.iteration = std::sqrt(per_iteration / median_variance);
    }
    if (!within.trial_variances.empty()) {
        budget.trial = std::sqrt(per_trial);
    }
    double per_night = 0;
    budget.total = std::sqrt(from_trials);
    if (budget.runs >= least_nights) {
        budget.total = series.noise;
        const double shared = std::min(shared_noise, series.noise);
        if (shared > 0) {
            budget.machine = shared;
        }
        per_night = std::max(0.0, square(series.noise) - square(shared) - from_trials);
        budget.night = std::sqrt(per_night);
        budget.spike_share = static_cast<double>(std::ranges::count(series.is_outlier, true)) / real(budget.runs);
    }
    const auto detectable = [&](double iterations) {
        return std::expm1(
            firing_z * std::sqrt((per_night + (per_trial + per_iteration / iterations) / budget.trials) / nights_seen));
    };
    budget.detectable = detectable(budget.iterations);
    budget.detectable_with_iterations = detectable(question.iterations);
    // Interleaved runs share their night and machine. Without repeats, the night's variance may all be the trial's.
    budget.plan = cheapest_plan(per_iteration, budget.trial ? per_trial : per_night, question);
    return budget;
}

} // namespace

std::vector<NoiseBudget> noise_budgets(std::vector<Run> runs, const config::Settings& settings,
                                       const NoiseQuestion& question) {
    settle_identity(runs);
    std::unordered_map<Key, Within> within;
    for (const auto& run : runs) {
        for (const auto& measurement : run.measurements) {
            gather(measurement, within[measurement.key]);
        }
    }
    const auto history = build_history(std::move(runs));
    const Timeline timeline(history.runs);
    std::vector<NoiseBudget> budgets;
    for (const auto& machine : split_by_machine(history, settings)) {
        const MachineLevels levels(machine, timeline);
        for (std::size_t b = 0; b < machine.size(); ++b) {
            const auto* key = machine.series(b).key;
            if (const auto series = levels.of(b); !series.results.empty()) {
                budgets.push_back(split(key, within[key], series, levels.shared_noise(b), question));
            }
        }
    }
    std::ranges::stable_sort(budgets, std::greater{}, &NoiseBudget::total);
    return budgets;
}

} // namespace regress::analysis
