#include "analysis/releases.h"

#include "analysis/compare.h"
#include "analysis/machine.h"
#include "model/condense.h"
#include "support/text.h"

#include <fmt/core.h>

#include <cmath>

namespace regress::analysis {
namespace {

// A dozen runs pin a level down, and are recent enough to be the level that people have in mind.
constexpr std::size_t most_runs = 12;

// A result this many times the noise from its level is a spike, or the first of a new level.
constexpr double apart_z = 4;

// As for `nightly`, a level lasts at least this many results.
constexpr std::size_t least_lasting = 3;

// Fewer results than this tell no level from a spike, so each side is its own result.
constexpr std::size_t least_results = 6;

/// One series' results with a value, as hindsight sees them.
class Levels {
public:
    Levels(const Machine& machine, std::size_t benchmark, const stats::Hindsight& hindsight,
           const stats::Traits& traits) {
        const auto readings = machine.readings(benchmark);
        const auto fit = hindsight.fit(benchmark, readings, traits);
        const auto& points = machine.series(benchmark).points;
        std::map<std::uint32_t, std::vector<double>> effects; // of the machine, for each kind
        for (std::size_t i = 0; i < readings.size(); ++i) {
            effects[hindsight.kinds()[readings[i].run]].push_back(fit.machine[i]);
        }
        std::ranges::for_each(effects, [](auto& entry) { entry.second = {median(entry.second)}; });
        const auto& levels = fit.segmentation.levels;
        noise_ = fit.segmentation.scale;
        const double far = apart_z * noise_;
        double level = 0;
        double furthest = 0;
        for (std::size_t i = 0; i < readings.size(); ++i) {
            if (i == 0 || levels[i] != levels[i - 1]) {
                const auto end = static_cast<std::size_t>(
                    std::find_if(std::next(levels.begin(), static_cast<std::ptrdiff_t>(i)), levels.end(),
                                 [&](double other) { return other != levels[i]; }) -
                    levels.begin());
                const double jump = std::abs(levels[i] - level);
                const bool is_spike = i > 0 && end - i < least_lasting && jump > far &&
                                      (end < levels.size() || end - i == 1 || jump < 2 * furthest);
                level = is_spike ? level : levels[i];
            }
            const auto run = machine.runs()[readings[i].run];
            const auto kind = hindsight.kinds()[readings[i].run];
            const double miss = std::abs(readings[i].value - effects[kind][0] - level);
            results_.push_back({std::ranges::lower_bound(points, run, {}, &Point::run)->value, run, kind, level, miss,
                                miss > far, miss > 2 * furthest});
            furthest = std::max(furthest, miss);
        }
    }

    /// The place of a run's result, if it has one.
    [[nodiscard]] std::optional<std::size_t> place_of(std::size_t run) const {
        const auto found = std::ranges::find(results_, run, &Result::run);
        return found == results_.end() ? std::nullopt
                                       : std::optional(static_cast<std::size_t>(found - results_.begin()));
    }

    /// Whether a result is all that is known of its level.
    [[nodiscard]] bool stands_alone(std::size_t place) const {
        const auto& own = results_[place];
        return results_.size() < least_results || (own.is_apart && own.is_novel && place + 1 == results_.size());
    }

    /// The results of the level at `place`, back to run `oldest`, on the kind of machine of the result at `like`.
    [[nodiscard]] std::vector<Trial> runs_at(std::size_t place, std::size_t oldest, std::size_t like) const {
        std::vector<Trial> trials;
        for (auto i = place + 1; !stands_alone(place) && i-- > 0 && trials.size() < most_runs;) {
            const auto& result = results_[i];
            if (result.run < oldest || differ(i, place)) {
                break;
            }
            if (!result.is_apart && result.kind == results_[like].kind) {
                trials.push_back({.centre = result.value});
            }
        }
        return trials.empty() ? std::vector<Trial>{{.centre = results_[place].value}} : trials;
    }

    [[nodiscard]] bool has_change(std::size_t one, std::size_t other) const {
        return differ(one, other) || stands_alone(other);
    }

    /// Empty unless the result at `place` is a spike.
    [[nodiscard]] std::string spike_at(std::size_t place, const char* side) const {
        const auto& own = results_[place];
        return own.is_apart && !stands_alone(place)
                   ? fmt::format("the {} side's own run lies {:.0f}% from those around it", side,
                                 100 * std::expm1(own.miss))
                   : "";
    }

private:
    /// Along a drift every result has a level of its own.
    [[nodiscard]] bool differ(std::size_t one, std::size_t other) const {
        return std::abs(results_[one].level - results_[other].level) > noise_;
    }

    double noise_ = 0;
    struct Result {
        double value = 0;
        std::size_t run = 0;
        std::uint32_t kind = 0;
        double level = 0;
        double miss = 0;
        bool is_apart = false;
        bool is_novel = false; ///< it lies over twice as far out as any before it
    };
    std::vector<Result> results_;
};

/// What the history says of a series beside its two figures.
struct Context {
    bool has_change = true;
    bool is_alone = false;
    std::string spike;
};

struct Sides {
    std::array<Run, 2> runs; ///< the earlier first
    std::map<Key, Context> contexts;
};

void add_machine(Sides& sides, const Machine& machine, const std::array<std::size_t, 2>& runs, bool is_backwards) {
    const auto suite = machine.suite();
    const stats::Hindsight hindsight(suite);
    for (std::size_t b = 0; b < machine.size(); ++b) {
        const auto& series = machine.series(b);
        const Levels levels(machine, b, hindsight, suite.benchmarks[b]);
        const std::array places{levels.place_of(runs[0]), levels.place_of(runs[1])};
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
            }
        }
        if (const auto [earlier, later] = places; earlier && later) {
            const auto spike = levels.spike_at(*later, is_backwards ? "base" : "new");
            sides.contexts[series.key] = {levels.has_change(*earlier, *later), levels.stands_alone(*later),
                                          spike.empty() ? levels.spike_at(*earlier, is_backwards ? "new" : "base")
                                                        : spike};
        }
    }
}

void temper(Comparison& row, const Context& context, double min_effect) {
    const bool is_called = row.verdict == Verdict::regressed || row.verdict == Verdict::improved;
    const auto [low, high] = row.move.interval.value_or(std::array{0.0, 0.0});
    const bool is_wide = std::max(-low, high) > std::max(min_effect, small_move);
    if (is_called && !context.has_change && row.note.empty()) {
        row.verdict = Verdict::inconclusive;
        row.note = "the runs between them show no lasting change";
    } else if (row.verdict == Verdict::unchanged && (is_wide || !context.spike.empty())) {
        row.verdict = Verdict::inconclusive;
    } else if (is_called && context.is_alone && row.note.empty()) {
        row.note = "it rests on one run";
    }
    row.note = context.spike.empty() ? row.note : context.spike;
}

} // namespace

ComparisonReport compare_releases(const History& history, std::size_t base, std::size_t next,
                                  const config::Settings& settings) {
    const bool is_backwards = base > next;
    const auto [earlier, later] = std::minmax(base, next);
    Sides sides{{Run{history.runs[earlier]}, Run{history.runs[later]}}};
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
    auto report = compare(sides.runs[is_backwards ? 1 : 0], sides.runs[is_backwards ? 0 : 1], settings, history,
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
