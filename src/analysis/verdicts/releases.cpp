#include "analysis/verdicts/releases.h"

#include "analysis/levels/grounds.h"
#include "analysis/levels/machine_levels.h"
#include "analysis/levels/samples.h"
#include "analysis/verdicts/compare.h"
#include "model/condense.h"
#include "model/episode.h"
#include "support/text.h"

#include <cmath>

namespace regress::analysis {
namespace {

/// What the history says of a series beside its two figures.
struct Context {
    bool has_change = true;
    std::array<double, 2> own{}; ///< the results of the base's run and of the new one
    std::array<bool, 2> is_apart{};
    bool is_too_early = false; ///< to say whether the later run begins a level or is a spike
};

struct ReleasePair {
    std::array<Run, 2> runs; ///< the earlier first
    std::map<Key, Context> contexts;
    PastNoises noises;
};

/// Whether one of the series' changes lies between two results, and goes the way of their figures.
bool has_change(const Segmentation& series, ResultIndex earlier, ResultIndex later, double rise) {
    return std::ranges::any_of(series.changes, [&](const Change& change) {
        const auto& episode = change.episode;
        const bool is_between = episode.kind == Kind::drift ? series.results[earlier].run < episode.end_run &&
                                                                  episode.start_run < series.results[later].run
                                                            : earlier < change.first && change.first <= later;
        return episode.is_of_level() && is_between && (episode.move.after - episode.move.before) * rise > 0;
    });
}

/// Where results are too few for levels, the change must be over twice any move that is no part of it.
bool stands_out(std::span<const double> values, ResultIndex earlier, ResultIndex later) {
    const double change = values[later] - values[earlier];
    for (std::size_t i = 1; i < values.size(); ++i) {
        const double move = values[i] - values[i - 1];
        if ((i <= earlier || i > later || move * change < 0) && 2 * std::abs(move) > std::abs(change)) {
            return false;
        }
    }
    return true;
}

/// Whether one of the newest results, too few yet for a level, lies far out where the series has not been before.
bool may_begin_level(const Segmentation& series, ResultIndex result) {
    const double level = series.level_at(result).value;
    const double value = series.values[result];
    const auto first = ResultIndex(series.results.size()).back(stats::least_level - 1);
    return result >= first && series.is_outlier[result] && std::abs(value - level) > stats::large_size &&
           std::abs(series.values.back() - value) < std::abs(value - level) / 2 &&
           visits_before(series, first, level, value).count == 0;
}

void add_series(ReleasePair& sides, const Series& all, const Segmentation& series, const std::array<RunIndex, 2>& runs,
                bool is_backwards) {
    const auto result_of = [&](RunIndex run) {
        const auto result = series.first_from(run);
        return result < series.results.size() && series.results[result].run == run ? std::optional(result)
                                                                                   : std::nullopt;
    };
    const std::array results{result_of(runs[0]), result_of(runs[1])};
    const bool is_short = series.results.size() < least_results;
    Context context;
    std::array<double, 2> figures{};
    for (std::size_t side = 0; side < runs.size(); ++side) {
        const auto own = std::ranges::find(all.points, runs[side], &Point::run);
        if (own == all.points.end()) {
            continue;
        }
        auto& measurement =
            sides.runs[side].measurements.emplace_back(Measurement{all.key, own->value, {}, own->status});
        const auto result = results[side];
        if (!result || is_short) {
            continue;
        }
        if (side == 1 && results[0] && may_begin_level(series, *result) &&
            !has_change(series, *results[0], *result, own->value - series.results[*results[0]].value)) {
            context.is_too_early = true;
            continue;
        }
        const auto oldest = side == 0 ? ResultIndex() : series.first_from(runs[0] + 1);
        for (const double value : sample_at(series, *result, series.hosts[results[1].value_or(*result)], oldest)) {
            measurement.trials.push_back({.centre = value});
        }
        figures[side] = measurement.value = median(trial_centres(measurement));
        context.own[is_backwards ? 1 - side : side] = own->value;
        context.is_apart[is_backwards ? 1 - side : side] = !level_stands_for(series, *result);
    }
    if (const auto [earlier, later] = results; earlier && later) {
        context.has_change = is_short ? stands_out(series.values, *earlier, *later)
                                      : has_change(series, *earlier, *later, figures[1] - figures[0]);
        sides.contexts[all.key] = context;
        if (!is_short) {
            sides.noises[all.key] = past_noise_of(series);
            // Its levels say which results are spikes.
            sides.noises[all.key].worst_spike = 0;
        }
    }
}

/// What the levels between the two runs add to the estimate.
void add_context(Comparison& row, const Context& context, double min_effect) {
    const auto moved = row.move.worse ? Shown::worse : Shown::better;
    if (context.is_too_early) {
        row.shown = moved;
        row.add(Concern::too_early);
        return;
    }
    const auto [low, high] = row.move.interval.value_or(std::array{0.0, 0.0});
    const bool is_wide = std::max(-low, high) > std::max(min_effect, small_move);
    const bool has_spike = context.is_apart[0] || context.is_apart[1];
    // A spike may be a short life of a real change, so the two runs themselves must then show the change too.
    const bool lasts = context.has_change &&
                       (!has_spike || (context.own[1] - context.own[0]) / (row.move.after - row.move.before) > 0.5);
    if (row.shown == Shown::same && (is_wide || has_spike)) {
        row.shown = Shown::unclear;
    } else if (!lasts && (row.shown == moved || row.loss() > small_move)) {
        row.add(Concern::no_lasting_change);
    } else if (row.shown == Shown::unclear && row.move.worse && !has_spike &&
               (low > small_move || high < -small_move)) {
        // A drift's levels are short, so that they alone say little.
        row.shown = Shown::worse;
    } else if (row.shown == moved && row.next_trials == 1) {
        row.add(Concern::rests_on_one_run);
    }
    if (has_spike) {
        const std::size_t side = context.is_apart[1] ? 1 : 0;
        row.add(Concern::own_run_apart,
                {std::expm1(distance(side == 0 ? row.move.before : row.move.after, context.own[side]))},
                side == 0 ? "base" : "new");
        row.runs_needed.reset();
    }
}

} // namespace

ComparisonReport compare_releases(const History& history, RunIndex base, RunIndex next,
                                  const config::Settings& settings) {
    const bool is_backwards = base > next;
    const auto [earlier, later] = std::minmax(base, next);
    ReleasePair sides{{Run{history.runs[earlier]}, Run{history.runs[later]}}};
    const Timeline timeline(history.runs);
    std::size_t one_sided = 0;
    for (const auto& machine : split_by_machine(history, settings)) {
        const auto& own = machine.runs();
        const auto after_earlier = std::ranges::upper_bound(own, earlier);
        const auto after_later = std::ranges::upper_bound(own, later);
        if (after_earlier == own.begin() || after_later == after_earlier) {
            one_sided += after_later == own.begin() ? 0U : 1U;
            continue;
        }
        const MachineLevels levels(machine, timeline);
        for (std::size_t b = 0; b < machine.size(); ++b) {
            add_series(sides, machine.series(b), levels.of(b), {*std::prev(after_earlier), *std::prev(after_later)},
                       is_backwards);
        }
    }
    auto report = estimate_moves(sides.runs[is_backwards ? 1 : 0], sides.runs[is_backwards ? 0 : 1], settings,
                                 sides.noises, usual_certainty, BaseTrials::both_runs);
    for (auto& row : report.rows) {
        if (const auto context = sides.contexts.find(row.key); context != sides.contexts.end()) {
            add_context(row, context->second, settings.policy(*row.key).min_effect);
        }
    }
    report.notes.insert(
        report.notes.begin(),
        "Each side is each benchmark's level there: the median of up to 12 runs." +
            (one_sided == 0 ? ""
                            : " Left out, with runs on only one side: " + text::count(one_sided, "machine") + "."));
    conclude(report, settings);
    return report;
}

} // namespace regress::analysis
