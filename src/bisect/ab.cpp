#include "bisect/ab.h"

#include "analysis/verdicts/verdict.h"
#include "bisect/ab_notes.h"
#include "bisect/ab_rows.h"
#include "stats/robust.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

/// Decides which rows are worth more runs.
class Doubts {
public:
    Doubts(const Measurer& measurer, const Sides& sides, const config::Settings& settings, const AbOptions& options)
        : measurer_(measurer), settings_(settings), options_(options),
          pairs_cost_builds_(measurer.config().recipe.builds() && !measurer.config().recipe.keep_builds &&
                             !measurer.share_build(sides)) {}

    [[nodiscard]] bool pairs_cost_builds() const { return pairs_cost_builds_; }

    [[nodiscard]] std::vector<const Comparison*> among(std::span<const Comparison> rows) const {
        const auto is_timing = [](const Comparison& row) {
            return row.has_both() && row.ruling.is_judged && feels_machine(row.key->meaning.sort);
        };
        const bool is_blind =
            2 * std::ranges::count_if(rows,
                                      [&](const Comparison& row) { return is_timing(row) && may_hide_loss(row); }) >
            std::ranges::count_if(rows, is_timing);
        std::vector<const Comparison*> doubts;
        for (const auto& row : rows) {
            if (row.has(Concern::against_history) ? differs_from_history(row) : needs_pairs(row, is_blind)) {
                doubts.push_back(&row);
            }
        }
        return doubts;
    }

private:
    [[nodiscard]] bool is_cheap() const { return measurer_.records().seconds() < cheap_seconds; }

    /// A gain counts too: a faster machine, or a gain on the base's branch since its last run, could hide a loss.
    [[nodiscard]] bool differs_from_history(const Comparison& row) const {
        const auto& ruling = row.ruling;
        // The history has no answers, and the base's would show a smaller loss.
        const bool may_be_less_accurate = questions_of(*row.key) && row.loss() >= settings_.policy(*row.key).min_effect;
        // Pairs see through noise that a history cannot.
        const bool is_worth_pairs = !pairs_cost_builds_ && is_cheap() && ruling.is_judged && may_hide_loss(row);
        return ruling.is_suspect || ruling.is_open || may_be_less_accurate || is_worth_pairs ||
               (ruling.is_judged && ruling.verdict != Verdict::unchanged && ruling.verdict != Verdict::inconclusive);
    }

    /// `is_blind` is whether a large loss could still hide in most timings, as on a busy machine.
    [[nodiscard]] bool needs_pairs(const Comparison& row, bool is_blind) const {
        if (row.basis == Basis::questions) {
            return false;
        }
        const bool is_unsettled = row.verdict() == Verdict::inconclusive && row.ruling.is_judged;
        if (row.ruling.cause == Concern::some_runs_worse || !row.has_both()) {
            return is_unsettled || row.has_both();
        }
        switch (aim_of(options_)) {
        case Aim::precision:
            return margin_of(row) > options_.precision;
        case Aim::losses:
            return is_unsettled && (row.ruling.is_open || (is_blind && may_hide_loss(row)) ||
                                    (pairs_cost_builds_ ? is_worth_builds(row) : is_worth_runs(row)));
        default:
            return is_unsettled || is_worth_sharpening(row);
        }
    }

    [[nodiscard]] static bool may_hide_loss(const Comparison& row) {
        return row.verdict() == Verdict::inconclusive &&
               row.loss() + stats::normal_margin * row.error >= analysis::large_loss;
    }

    [[nodiscard]] bool is_worth_runs(const Comparison& row) const {
        // A few pairs may agree by chance, and one noisy benchmark must not spend the whole budget, unless that is
        // cheap.
        const std::size_t least = feels_machine(row.key->meaning.sort) ? 4 : 0;
        constexpr std::size_t pairs_for_noise = 12;
        return row.ruling.is_suspect || row.base_trials < least ||
               (may_hide_loss(row) && (is_cheap() || row.base_trials < pairs_for_noise));
    }

    [[nodiscard]] bool is_worth_builds(const Comparison& row) const {
        const auto pairs = row.base_trials;
        // A loss that is within the noise of one pair would take dozens of builds to prove.
        constexpr double provable = 1.2;
        constexpr std::size_t pairs_for_suspect = 7;
        const bool is_worth_proof =
            row.ruling.is_suspect && row.loss() >= provable * std::sqrt(stats::real(pairs)) * row.error;
        const bool looks_large = row.loss() >= std::clamp(row.error, analysis::large_loss, 2 * analysis::large_loss);
        // Without a history, it takes one pair more to learn the noise.
        const std::size_t pairs_for_noise = options_.past ? 2 : 3;
        const bool is_noise_assumed = !options_.past && feels_machine(row.key->meaning.sort) && pairs < 2;
        const bool is_worth_look = may_hide_loss(row) && (!options_.past || row.loss() >= row.error);
        return is_noise_assumed || (is_worth_look && pairs < pairs_for_noise) ||
               (looks_large && pairs <= pairs_for_noise) || (is_worth_proof && pairs < pairs_for_suspect);
    }

    /// A change is first proven when its interval only just leaves out 0, which says little of its size.
    [[nodiscard]] bool is_worth_sharpening(const Comparison& row) const {
        const bool has_changed = row.verdict() == Verdict::regressed || row.verdict() == Verdict::improved;
        return options_.sharpens && has_changed && !measurer_.config().recipe.builds() && is_cheap() &&
               row.move.interval && margin_of(row) > std::abs(row.loss()) / 4;
    }

    /// A move from 0 has no interval, and is as exact as it will be once it is shown.
    [[nodiscard]] static double margin_of(const Comparison& row) {
        const auto& interval = row.move.interval;
        return interval ? std::abs(distance(1 + (*interval)[0], 1 + (*interval)[1])) / 2
                        : (row.shown == Shown::unclear ? INFINITY : 0);
    }

    const Measurer& measurer_;
    const config::Settings& settings_;
    const AbOptions& options_;
    bool pairs_cost_builds_;
};

bool fails_already(std::span<const Comparison> rows, const Gate& gate) {
    return std::ranges::any_of(
        rows, [&](const Comparison& row) { return row.verdict() != Verdict::inconclusive && gate.fails(row); });
}

/// Once a gate has failed, no more builds are spent on how many other benchmarks would fail it.
bool stops_at_failure(const Doubts& doubts, const AbOptions& options) {
    return options.fails_fast || (aim_of(options) == Aim::losses && doubts.pairs_cost_builds());
}

std::size_t benchmarks_in(std::span<const Comparison> rows) {
    std::set<std::string_view> names;
    std::ranges::for_each(rows, [&](const Comparison& row) { names.insert(row.key->benchmark); });
    return names.size();
}

/// The benchmarks to ask for next. A new selection costs a visit's runs where visits pair with their neighbours, so it
/// is made only once it saves a quarter of the last.
Selection selection_of(const Measurer& measurer, const Sides& sides, std::span<const Comparison* const> doubts,
                       std::size_t benchmarks) {
    const auto& records = measurer.records();
    const bool has_base = reports_of(records, sides[0]) > 0;
    std::set<std::string> open;
    for (const auto* row : doubts) {
        // Only a whole run of the base shows what it has.
        if (row->has(Concern::against_history) && (has_base || !row->has_both())) {
            return {};
        }
        open.insert(row->key->benchmark);
    }
    if (open.empty() || open.contains(whole_command) || !measurer.config().recipe.can_select() ||
        records.selecting() == Selecting::fails) {
        return {};
    }
    // A model of device that comes for the first time unsettles benchmarks again.
    const auto& last = records.rounds.back().compares(sides) ? records.rounds.back().tests : Selection{};
    const bool serves = last.empty() || std::ranges::includes(last, open);
    return serves && 4 * open.size() > 3 * (last.empty() ? benchmarks : last.size())
               ? last
               : Selection(open.begin(), open.end());
}

/// For a gate, a visit has the runs that show their own noise, and more where they are of a small part of the suite.
std::size_t runs_of_visit(const Measurer& measurer, const Sides& sides, const Selection& tests, std::size_t benchmarks,
                          Aim aim) {
    constexpr std::size_t most = 6;
    const auto usual =
        runs_a_visit(measurer.share_build(sides) ? 0 : measurer.records().times(sides[0], {}).build_cost());
    return aim == Aim::losses
               ? std::clamp<std::size_t>(std::max(usual, tests.empty() ? 0 : benchmarks / tests.size()), 2, most)
               : usual;
}

/// Throws unless both sides work, or a gate has its answer. A recipe that works on neither side is no fault of the new
/// one.
void require_both(Measurer& measurer, const Sides& sides, const AbOptions& options) {
    const auto& records = measurer.records();
    if (!is_broken(records, sides[0]) && !is_broken(records, sides[1])) {
        return;
    }
    for (const auto& side : sides) {
        if (reports_of(records, side) == 0 && !is_broken(records, side)) {
            measurer.measure({.tasks = {{side, side}}});
        }
    }
    const bool is_new_broken = is_broken(records, sides[1]);
    if (is_broken(records, sides[0])) {
        measurer.fail(sides[0], is_new_broken ? "both sides, as at the base" : "the base");
    }
    if (is_new_broken && !has_crashed(records, sides, options)) {
        measurer.fail(sides[1], "the new revision");
    }
}

} // namespace

bool is_cleared_by_history(Measurer& measurer, const Sides& sides, const config::Settings& settings,
                           const AbOptions& options) {
    // The middle one of three runs passes over a spike, and a fourth over a cold start as well.
    constexpr std::size_t most_runs = 4;
    const auto& records = measurer.records();
    const Doubts doubts(measurer, sides, settings, options);
    while (options.is_past_alike &&
           std::ranges::all_of(records.rounds, [&](const Round& round) { return round.is_only_of(sides[1]); })) {
        Selection tests;
        if (reports_of(records, sides[1]) > 0) {
            const auto rows = ab_rows(measurer, sides, settings, options).report.rows;
            const auto open = doubts.among(rows);
            if (open.empty()) {
                return !rows.empty();
            }
            // Repeats bring no benchmark back, and move no count.
            if (std::ranges::any_of(
                    open, [](const Comparison* row) { return !row->has_both() || row->basis == Basis::exact; })) {
                return false;
            }
            tests = selection_of(measurer, sides, open, benchmarks_in(rows));
        }
        if (records.rounds.size() >= std::min(most_runs, options.max_runs / 2) || records.failure_of(sides[1])) {
            return false;
        }
        measurer.measure({.tasks = {{sides[1]}}, .tests = tests});
    }
    return false;
}

ComparisonReport comparison_so_far(const Measurer& measurer, const Sides& sides, const config::Settings& settings,
                                   const AbOptions& options) {
    ComparisonReport report;
    if (are_one(measurer.records(), sides)) {
        report.rows = {{{intern({"artifacts", "value"}), Shown::same, 1, 1, {1, 1, 0}}}};
        report.rows[0].basis = Basis::exact;
        analysis::conclude(report, {});
        report.notes = {"Both revisions build the same artifacts, so nothing was run."};
    } else {
        report = ab_rows(measurer, sides, settings, options).report;
        report.notes = has_crashed(measurer.records(), sides, options) ? std::vector<std::string>{}
                                                                       : notes_on_runs(measurer, sides, options);
        const Doubts doubts(measurer, sides, settings, options);
        const auto advice = stops_at_failure(doubts, options) && fails_already(report.rows, options.gate)
                                ? "It stopped at the first verdict that fails the gate."
                                : quieter_advice(measurer.config().recipe);
        if (!advice.empty() && !options.precision && !doubts.among(report.rows).empty()) {
            report.notes.push_back(advice);
        }
    }
    report.base = short_name(sides[0]);
    report.next = short_name(sides[1]);
    return report;
}

ComparisonReport compare_revisions(Measurer& measurer, const Sides& sides, const config::Settings& settings,
                                   const AbOptions& options, const AbObserver& observer) {
    const auto& config = measurer.config();
    const auto& records = measurer.records();
    const auto aim = aim_of(options);
    const Doubts doubts(measurer, sides, settings, options);
    // What was accepted needs no more proof than what was not.
    auto gate = options.gate;
    gate.accepts = false;
    while (!are_one(records, sides) && !has_crashed(records, sides, options)) {
        const auto [report, need_builds] = ab_rows(measurer, sides, settings, options);
        const auto open = doubts.among(report.rows);
        const auto reports = stats::real(std::min(reports_of(records, sides[0]), reports_of(records, sides[1])));
        const bool has_enough = reports >= (aim == Aim::precision ? pairs_for_precision : 2);
        const bool is_late = config.timeout > 0 && records.seconds() > config.timeout;
        const auto runs = runs_spent(records, sides);
        const auto max_runs =
            records.seconds() < cheap_seconds ? std::max(options.max_runs, options.max_cheap_runs) : options.max_runs;
        if ((has_enough &&
             (open.empty() || is_late || (stops_at_failure(doubts, options) && fails_already(report.rows, gate)))) ||
            runs + 2 > max_runs) {
            break;
        }
        observer(open.size());
        if (need_builds) {
            measurer.discard_builds(sides);
        }
        const auto benchmarks = benchmarks_in(report.rows);
        const auto tests =
            has_enough || options.is_past_alike ? selection_of(measurer, sides, open, benchmarks) : Selection{};
        // Only runs of one selection pair, so a new one begins on the side that is built. A gate begins with the new
        // side, since a slow spell can fall on one of its visits, and seldom on just those two that enclose the base's.
        const bool goes_on = !records.rounds.empty() && records.rounds.back().compares(sides);
        const bool stays = goes_on ? records.rounds.back().tests != tests : aim == Aim::losses;
        auto round =
            next_pair(measurer, {sides[0], sides[1]},
                      {runs_of_visit(measurer, sides, tests, benchmarks, aim), options.jobs, max_runs - runs, stays});
        round.tests = tests;
        measurer.measure(std::move(round));
        require_both(measurer, sides, options);
    }
    return comparison_so_far(measurer, sides, settings, options);
}

} // namespace regress::bisect
