#include "analysis/verdicts/baseline.h"

#include "analysis/levels/machine_levels.h"
#include "analysis/levels/samples.h"
#include "analysis/verdicts/runners.h"
#include "analysis/verdicts/verdict.h"
#include "model/condense.h"
#include "stats/robust.h"
#include "stats/trial_noise.h"

namespace regress::analysis {
namespace {

void append(History& history, const Run& run) {
    std::unordered_map<Key, const Measurement*> measurements;
    for (const auto& measurement : run.measurements) {
        measurements[measurement.key] = &measurement;
    }
    for (auto& series : history.series) {
        if (measurements.contains(series.key)) {
            series.points.push_back(condense(*measurements[series.key], RunIndex(history.runs.size())));
        }
    }
    history.runs.push_back(run.info);
}

/// A benchmark's point in the base's run; null if it has none.
const Point* base_point(std::span<const Point> points, RunIndex base) {
    const auto own = std::ranges::find(points, base, &Point::run);
    if (own == points.end()) {
        return nullptr;
    }
    // One failure on main must not leave a benchmark that works on the branch unjudged.
    const auto worked = std::find_if(std::make_reverse_iterator(own + 1), points.rend(),
                                     [](const Point& point) { return point.status == Status::ok; });
    const bool works_on_branch = points.back().run > base && points.back().status == Status::ok;
    return worked != points.rend() && works_on_branch ? &*worked : &*own;
}

/// What the timings of a suite do together from run to run. Too few of them cannot tell that from their own noise.
std::optional<double> shared_noise_of(const std::map<RunIndex, std::vector<double>>& residuals) {
    std::vector<double> shared;
    for (const auto& entry : residuals) {
        if (entry.second.size() >= stats::least_for_prior) {
            shared.push_back(median(entry.second));
        }
    }
    return shared.size() < least_results ? std::nullopt : std::optional(std::sqrt(stats::variance(shared)));
}

} // namespace

bool Baseline::is_telling() const {
    const auto telling = std::ranges::count_if(noises, [&](const auto& entry) {
        return is_known(noises, entry.first) && 3 * entry.second.on_scale < large_loss;
    });
    return !is_of_pool && telling > 0 && 2 * telling >= std::ssize(noises);
}

Baseline baseline_for(History history, const Run& next, const config::Settings& settings) {
    const auto base = history.newest();
    Baseline baseline{{history.runs.back()}};
    append(history, next);
    const Timeline timeline(history.runs);
    bool lacks_kind = false;
    for (const auto& machine : split_by_machine(history, settings)) {
        const MachineLevels levels(machine, timeline);
        const auto host = levels.origins().host_at(machine.runs().back());
        std::map<RunIndex, std::vector<double>> residuals;
        std::vector<Key> timings;
        baseline.is_of_pool |= static_cast<bool>(levels.origins().kind_of);
        for (std::size_t b = 0; b < machine.size(); ++b) {
            const auto& [key, points] = machine.series(b);
            const auto* own = base_point(points, base);
            if (own == nullptr) {
                continue;
            }
            auto& measurement = baseline.run.measurements.emplace_back(Measurement{key, own->value, {}, own->status});
            if (own->status != Status::ok) {
                continue;
            }
            const auto series = levels.of(b, base);
            const auto newest = series.newest();
            for (const double value : sample_at(series, newest, host)) {
                measurement.trials.push_back({.centre = value});
            }
            measurement.value = median(trial_centres(measurement));
            baseline.noises[key] = past_noise_of(series);
            if (series.is_outlier[newest]) {
                baseline.strays[key] = series.figure_of(series.values[newest], offset_of(series, host));
            }
            lacks_kind |= std::ranges::count(series.hosts, host.kind, &stats::Host::kind) == 0;
            if (key->meaning.sort == Sort::speed) {
                timings.push_back(key);
                const auto own_residuals = recent_residuals(series);
                const auto results = std::span(series.results).last(own_residuals.size());
                for (std::size_t i = 0; i < results.size(); ++i) {
                    residuals[results[i].run].push_back(own_residuals[i]);
                }
            }
        }
        if (const auto shared = shared_noise_of(residuals)) {
            std::ranges::for_each(timings, [&](Key key) { baseline.noises[key].shared = *shared; });
        }
    }
    baseline.note = "The base is each benchmark's current level: up to 12 runs, on the same kind of machine.";
    if (lacks_kind) {
        baseline.note += " Some have no such run yet, and are judged against another kind.";
    }
    return baseline;
}

Baseline baseline_for_pairs(const History& history, const config::Settings& settings) {
    auto baseline = baseline_for(history, {}, settings);
    for (const auto& [key, noise] : noise_on_one_runner(history, settings)) {
        baseline.is_of_pool = true;
        if (const auto own = baseline.noises.find(key); own != baseline.noises.end()) {
            own->second.with_spikes = noise;
            own->second.shared = 0;
        }
    }
    return baseline;
}

void add_strays(std::span<Comparison> rows, const Baseline& baseline) {
    // The base's newest result has made a move if it leaves less than a third of it.
    constexpr double most_of_move = 2.0 / 3;
    for (auto& row : rows) {
        const auto stray = baseline.strays.find(row.key);
        const bool is_called = row.shown == Shown::worse || row.shown == Shown::better;
        if (is_called && stray != baseline.strays.end() && share_kept(row.move, stray->second) >= most_of_move) {
            row.add(Concern::base_strayed, {stray->second});
        }
    }
}

} // namespace regress::analysis
