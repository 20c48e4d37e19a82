#include "analysis/verdicts/releases.h"

#include "analysis/levels/levels.h"
#include "analysis/verdicts/compare.h"
#include "model/condense.h"
#include "model/episode.h"
#include "support/text.h"

#include <fmt/format.h>

#include <cmath>

namespace regress::analysis {
namespace {

/// What the history says of a series beside its two figures.
struct Context {
    bool has_change = true;
    std::array<double, 2> own{}; ///< the results of the base's run and of the new one
    std::array<bool, 2> is_spike{};
};

struct ReleasePair {
    std::array<Run, 2> runs; ///< the earlier first
    std::map<Key, Context> contexts;
    History noise;
};

void add_machine(ReleasePair& sides, const Machine& machine, const std::array<std::size_t, 2>& runs,
                 bool is_backwards) {
    const auto suite = machine.suite();
    const stats::Hindsight hindsight(suite);
    for (std::size_t b = 0; b < machine.size(); ++b) {
        const auto& series = machine.series(b);
        const Levels levels(machine, b, hindsight, suite.benchmarks[b]);
        const std::array places{levels.place_of(runs[0]), levels.place_of(runs[1])};
        Context context;
        for (std::size_t side = 0; side < runs.size(); ++side) {
            const auto own = std::ranges::find(series.points, runs[side], &Point::run);
            if (own == series.points.end()) {
                continue;
            }
            auto& measurement =
                sides.runs[side].measurements.emplace_back(Measurement{series.key, own->value, {}, own->status});
            if (const auto& place = places[side]) {
                measurement.trials = levels.runs_at(*place, side == 0 ? 0 : runs[0] + 1, places[1].value_or(*place));
                measurement.value = median(trial_centres(measurement));
                context.own[is_backwards ? 1 - side : side] = own->value;
                context.is_spike[is_backwards ? 1 - side : side] = levels.is_spike(*place);
            }
        }
        if (const auto [earlier, later] = places; earlier && later) {
            context.has_change = levels.has_change(*earlier, *later);
            sides.contexts[series.key] = context;
            sides.noise.series.push_back(levels.noise_at(*later));
        }
    }
}

void temper(Comparison& row, const Context& context, double min_effect) {
    const bool is_called = row.verdict == Verdict::regressed || row.verdict == Verdict::improved;
    const auto [low, high] = row.move.interval.value_or(std::array{0.0, 0.0});
    const bool is_wide = std::max(-low, high) > std::max(min_effect, small_move);
    const bool has_spike = context.is_spike[0] || context.is_spike[1];
    // A spike may be a short life of a real change, so the two runs themselves must then show the change too.
    const bool is_shown = !has_spike || (context.own[1] - context.own[0]) / (row.move.after - row.move.before) > 0.5;
    if (is_called && row.note.empty() && !(context.has_change && is_shown)) {
        row.verdict = Verdict::inconclusive;
        row.note = "the runs show no lasting change";
    } else if (row.verdict == Verdict::unchanged && (is_wide || has_spike)) {
        row.verdict = Verdict::inconclusive;
    } else if (is_called && row.note.empty() && row.next_trials == 1) {
        row.note = "it rests on one run";
    }
    if (has_spike) {
        const std::size_t side = context.is_spike[1] ? 1 : 0;
        row.note =
            fmt::format("the {} side's own run is a spike, {:+.0f}% from this", side == 0 ? "base" : "new",
                        100 * std::expm1(distance(side == 0 ? row.move.before : row.move.after, context.own[side])));
        row.runs_needed.reset();
    }
}

} // namespace

ComparisonReport compare_releases(const History& history, std::size_t base, std::size_t next,
                                  const config::Settings& settings) {
    const bool is_backwards = base > next;
    const auto [earlier, later] = std::minmax(base, next);
    ReleasePair sides{{Run{history.runs[earlier]}, Run{history.runs[later]}}, {}, {history.runs}};
    std::size_t one_sided = 0;
    for (const auto& machine : split_by_machine(history, settings)) {
        const auto& own = machine.runs();
        const auto after_earlier = std::ranges::upper_bound(own, earlier);
        const auto after_later = std::ranges::upper_bound(own, later);
        if (after_earlier == own.begin() || after_later == after_earlier) {
            one_sided += after_later == own.begin() ? 0U : 1U;
            continue;
        }
        add_machine(sides, machine, {*std::prev(after_earlier), *std::prev(after_later)}, is_backwards);
    }
    auto report = compare(sides.runs[is_backwards ? 1 : 0], sides.runs[is_backwards ? 0 : 1], settings, sides.noise,
                          usual_certainty, BaseTrials::both_runs);
    for (auto& row : report.rows) {
        if (const auto context = sides.contexts.find(row.key); context != sides.contexts.end()) {
            temper(row, context->second, settings.policy(*row.key).min_effect);
        }
    }
    report.notes.insert(
        report.notes.begin(),
        "Each side is each benchmark's level there: the median of up to 12 runs." +
            (one_sided == 0 ? ""
                            : " Left out, with runs on only one side: " + text::count(one_sided, "machine") + "."));
    conclude(report);
    return report;
}

} // namespace regress::analysis
