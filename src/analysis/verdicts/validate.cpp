#include "analysis/verdicts/validate.h"

#include "analysis/levels/machine_levels.h"
#include "analysis/levels/samples.h"
#include "analysis/verdicts/circumstances.h"
#include "model/runs.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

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

/// The nights of each series' current level, without its spikes. An old step or one bad night would otherwise count as
/// noise, and blind the gate for as long as it stays in the window.
std::map<Key, std::vector<double>> current_levels(std::vector<Run> nights, const config::Settings& settings) {
    const auto history = build_history(std::move(nights));
    const Timeline timeline(history.runs);
    std::map<Key, std::vector<double>> samples;
    for (const auto& machine : split_by_machine(history, settings)) {
        const MachineLevels levels(machine, timeline);
        for (std::size_t b = 0; b < machine.size(); ++b) {
            if (const auto series = levels.of(b); series.results.size() >= least_results) {
                samples[machine.series(b).key] = sample_at(series, series.newest(), series.hosts.back());
            }
        }
    }
    return samples;
}

} // namespace

ComparisonReport validate(std::vector<Run> window, const config::Settings& settings, std::optional<double> deviation) {
    auto tonight = std::move(window.back());
    window.pop_back();
    const auto nights = window.size();
    auto levels = current_levels(window, settings);
    std::set<Key> lately;
    for (const auto* night : {&tonight, window.empty() ? &tonight : &window.back()}) {
        std::ranges::transform(night->measurements, std::inserter(lately, lately.end()), &Measurement::key);
    }
    // Each night is one trial of the base.
    auto base = merge(std::move(window));
    // What was wrong with an earlier night, or gone from it, was told on that night.
    std::ranges::for_each(base.measurements, [](Measurement& one) { one.flaw = Flaw::none; });
    std::erase_if(base.measurements, [&](const Measurement& one) { return !lately.contains(one.key); });
    keep_gated_metrics(base);
    keep_gated_metrics(tonight);

    std::map<Key, double> means;
    for (auto& measurement : base.measurements) {
        means[measurement.key] = stats::mean(trial_centres(measurement));
        if (const auto& sample = levels[measurement.key]; sample.size() >= stats::least_level) {
            measurement.trials.clear();
            for (const double night : sample) {
                measurement.trials.push_back({.centre = night});
            }
            measurement.value = median(sample);
        }
    }
    auto report = estimate_moves(base, tonight, settings, {}, gate_certainty);
    for (auto& row : report.rows) {
        row.runs_needed.reset();
        if (const double mean = means[row.key]; deviation && row.base && row.next && mean > 0) {
            const auto move = move_between(mean, *row.next, settings.policy(*row.key).better);
            const auto moved = move.worse ? Shown::worse : Shown::better;
            row = {{.key = row.key,
                    .shown = std::abs(move.after / mean - 1) <= *deviation ? Shown::same : moved,
                    .base = mean,
                    .next = move.after,
                    .move = move,
                    .basis = Basis::history,
                    .base_trials = row.base_trials,
                    .next_trials = row.next_trials}};
        }
    }
    if (deviation) {
        add_circumstances(report.rows, base, tonight, settings);
    }
    report.notes = {deviation
                        ? fmt::format("Each metric may be {:g}% worse than its mean over {}.", 100 * *deviation,
                                      text::count(nights, "night"))
                        : fmt::format("Each metric is judged by its own noise over {}.", text::count(nights, "night"))};
    conclude(report, settings);
    return report;
}

} // namespace regress::analysis
