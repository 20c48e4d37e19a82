#include "analysis/verdicts/validate.h"

#include "model/episode.h"
#include "model/runs.h"
#include "stats/detect/change_points.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::analysis {
namespace {

// A gate that fails a nightly job should be much surer than a table that a person reads.
constexpr double gate_certainty = 0.98;

void keep_gated_metrics(Run& run) {
    std::erase_if(run.measurements, [&](const Measurement& measurement) {
        return run.info.format == "torchserve" && measurement.flaw != Flaw::unreadable &&
               !text::is_one_of(measurement.key->metric,
                                {"TS failed requests", "TS throughput", "TS latency P50", "TS latency P90",
                                 "TS latency P99", "Model_p50", "Model_p90", "Model_p99", "memory_percentage_mean",
                                 "gpu_memory_used_mean", "cpu_percentage_mean", "gpu_percentage_mean"});
    });
}

/// Keeps the nights of the current level, without its spikes. An old step or one bad night would otherwise count as
/// noise, and blind the gate for as long as it stays in the window.
void keep_current_level(Measurement& base) {
    constexpr std::size_t least_nights = 3;
    constexpr double spike_sigmas = 5;
    constexpr double least_noise = 1e-3; // the report rounds to about this
    auto values = trial_centres(base);
    const auto nights = values.size();
    if (nights < 2 * least_nights) {
        return;
    }
    const Scale scale(values, Better::lower);
    Rounding rounding(*base.key);
    double step = 0;
    for (double& value : values) {
        step = scale.distance(rounding.see(value), value);
        value = scale.to(value);
    }
    const auto fit = stats::segment_alone(values, std::max(least_noise, step / 3));
    std::vector<Trial> kept;
    for (std::size_t night = 0; night < nights; ++night) {
        if (fit.levels[night] == fit.levels.back() &&
            std::abs(values[night] - fit.levels.back()) < spike_sigmas * fit.scale) {
            kept.push_back(base.trials[night]);
        }
    }
    if (kept.size() >= least_nights) {
        base.trials = std::move(kept);
        base.value = median(trial_centres(base));
    }
}

} // namespace

ComparisonReport validate(std::vector<Run> window, const config::Settings& settings, std::optional<double> deviation) {
    auto tonight = std::move(window.back());
    window.pop_back();
    const auto nights = window.size();
    // Each night is one trial of the base.
    auto base = merge(std::move(window));
    // What was wrong with an earlier night was told on that night.
    std::ranges::for_each(base.measurements, [](Measurement& one) { one.flaw = Flaw::none; });
    keep_gated_metrics(base);
    keep_gated_metrics(tonight);

    std::map<Key, double> means;
    for (auto& measurement : base.measurements) {
        means[measurement.key] = stats::mean(trial_centres(measurement));
        keep_current_level(measurement);
    }
    auto report = compare(base, tonight, settings, {}, gate_certainty);
    for (auto& row : report.rows) {
        row.runs_needed.reset();
        if (const double mean = means[row.key]; deviation && row.base && row.next && mean > 0) {
            const auto policy = settings.policy(*row.key);
            row.base = mean;
            row.move = move_between(mean, *row.next, policy.better);
            row.p_value.reset();
            row.basis = Basis::history;
            row.is_judged = true;
            row.obstacle = Obstacle::none;
            row.note.clear();
            row.verdict = std::abs(*row.next / mean - 1) <= *deviation
                              ? Verdict::unchanged
                              : (row.move.worse ? Verdict::regressed : Verdict::improved);
            apply_policy(row, policy);
        }
    }
    weigh_circumstances(report.rows, base, tonight, settings);
    report.notes = {deviation
                        ? fmt::format("Each metric may be {:g}% worse than its mean over {}.", 100 * *deviation,
                                      text::count(nights, "night"))
                        : fmt::format("Each metric is judged by its own noise over {}.", text::count(nights, "night"))};
    conclude(report); // again, since the verdicts may have changed
    return report;
}

} // namespace regress::analysis
