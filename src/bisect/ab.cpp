#include "bisect/ab.h"

#include "analysis/verdicts/compare.h"
#include "bisect/means.h"
#include "bisect/outliers.h"
#include "bisect/pairs.h"
#include "model/conditions.h"
#include "model/runs.h"
#include "stats/distributions.h"
#include "stats/luck.h"
#include "stats/robust.h"
#include "stats/sequential.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

/// How one benchmark's pairs are judged.
struct Judging {
    config::Policy policy;
    double alpha = 0;         ///< its share of the error rate
    double weight = 1;        ///< of one pair
    bool shares_luck = false; ///< whether many pairs are of the same two builds
};

/// A row, and whether only fresh builds can settle it.
struct Judged {
    Comparison row;
    bool needs_builds = false;
};

/// A change that the runs show is one between two builds. To be the commits', it must be beyond their luck too.
Judged beyond_luck(Comparison row, const analysis::Scale& scale, double before, std::span<const PairValues> pairs,
                   double margin, const Judging& judging) {
    const BuildPairs builds(scale, pairs);
    const auto change = stats::across_builds(builds.means, stats::usual_luck);
    // Each pair of builds brings another look. These shares of the error rate add up to 1.
    const double looks = stats::real(builds.means.size());
    const double share = 1 / (looks * (looks + 1));
    margin = std::max(margin, stats::student_quantile(1 - share * judging.alpha / 2, change.degrees) * change.error);
    const double size = row.move.worse ? change.value : -change.value;
    row.move = scale.move(before, before + change.value, margin);
    row.next = row.move.after;
    row.p_value = std::max(row.p_value.value_or(0), std::min(1.0, change.p_value() / share));
    if (size > margin && size >= std::log1p(judging.policy.min_effect)) {
        return {row};
    }
    row.verdict = Verdict::inconclusive;
    row.note = fmt::format("the luck of {} could make this", text::count(2 * builds.means.size(), "build"));
    return {row, builds.is_spent()};
}

Judged judge_pairs(Key key, std::span<const PairValues> pairs, const Judging& judging) {
    const auto& policy = judging.policy;
    std::vector<double> values;
    for (const auto& pair : pairs) {
        values.insert(values.end(), pair.values.begin(), pair.values.end());
    }
    const analysis::Scale scale(values, policy.better);
    std::vector<double> bases;
    std::ranges::transform(pairs, std::back_inserter(bases),
                           [&](const PairValues& pair) { return scale.to(pair.values[0]); });
    const auto differences = differences_on(scale, pairs);
    const auto interval = stats::anytime_interval(differences, judging.alpha, judging.weight);
    const double before = stats::mean(bases);
    Comparison row{.key = key,
                   .move = scale.move(before, before + interval.mean,
                                      std::isfinite(interval.margin) ? std::optional(interval.margin) : std::nullopt),
                   .p_value = interval.p_value,
                   .basis = Basis::paired_runs,
                   .base_trials = pairs.size(),
                   .next_trials = pairs.size()};
    row.base = row.move.before;
    row.next = row.move.after;
    const double size = std::abs(interval.mean);
    const double least = std::log1p(policy.min_effect);
    if (size > interval.margin && size >= least) {
        row.verdict = interval.mean > 0 ? Verdict::regressed : Verdict::improved;
        return judging.shares_luck ? beyond_luck(row, scale, before, pairs, interval.margin, judging) : Judged{row};
    }
    if (size + interval.margin <= least) {
        row.verdict = Verdict::unchanged;
    } else {
        const double needed =
            stats::trials_to_detect(std::max({size, least - size, 1e-4}), std::sqrt(stats::variance(differences)));
        row.runs_needed = std::max(pairs.size() + 2, static_cast<std::size_t>(std::min(needed / judging.weight, 1e6)));
    }
    return {row};
}

/// Whether the median cannot speak for the mean. A large gap counts before the pairs can prove it.
bool has_mean_moved_apart(const BothPairs& pairs, std::size_t count, const config::Policy& policy) {
    const auto excess = stats::trimmed_mean(pairs.excesses(count), pairs.weight);
    return std::abs(excess.value) >
           std::max(std::log1p(policy.min_effect), std::min(analysis::small_move, moved_z * excess.error));
}

/// Judges the first `count` pairs by their medians, unless those hide what the means show.
Judged judge_both(Key key, const BothPairs& pairs, std::size_t count, const Judging& judging) {
    const auto with_share = [&](double share) {
        auto own = judging;
        own.alpha *= share;
        return own;
    };
    // The mean seldom decides, so it takes little of the error rate from the median.
    const double mean_share = pairs.means.empty() ? 0 : 0.1;
    auto by_median = judge_pairs(key, std::span(pairs.medians).first(count), with_share(1 - mean_share));
    const auto& typical = by_median.row;
    if (pairs.means.empty() || typical.verdict == Verdict::regressed ||
        !has_mean_moved_apart(pairs, count, judging.policy)) {
        return by_median;
    }
    auto by_mean = judge_pairs(key, std::span(pairs.means).first(count), with_share(mean_share));
    auto& mean = by_mean.row;
    mean.note =
        fmt::format("the mean of its iterations; their median moved {:+.1f}%", 100 * typical.move.change.value_or(0));
    // A better mean must not settle a benchmark whose median may yet prove worse.
    const bool speaks = mean.verdict == Verdict::regressed || typical.verdict == Verdict::unchanged ||
                        (typical.verdict == Verdict::improved && mean.move.worse && mean.verdict != Verdict::unchanged);
    return speaks ? by_mean : by_median;
}

std::size_t runs_spent(const Records& records, const Sides& sides) {
    return static_cast<std::size_t>(std::ranges::count_if(records.runs, [&](const RunRecord& run) {
        return run.round < records.rounds.size() &&
               (records.rounds[run.round].rebuild || records.rounds[run.round].compares(sides));
    }));
}

bool is_open(const Comparison& row) {
    return row.verdict == Verdict::inconclusive && row.is_judged;
}

bool fails_already(std::span<const Comparison> rows, const AbOptions& options) {
    return std::ranges::any_of(rows,
                               [&](const Comparison& row) { return !is_open(row) && options.stop_at.fails(row); });
}

/// What all of one revision's runs say. As in a folder of repeats, the runs in which a series failed are left out.
Run side_of(const Records& records, const Sides& sides, std::size_t which, const AbOptions& options) {
    const auto& revision = sides[which];
    const bool is_base = which == 0;
    Run side;
    const Measurement job{.key = job_key(), .status = Status::failed};
    std::size_t whole_runs = 0;
    std::size_t bad_runs = 0;
    for (const auto& run : records.runs) {
        if (run.revision == revision) {
            for (const auto& [key, value] : run.results) {
                const bool is_pooled = std::ranges::count(run.pooled, key) > 0;
                side.measurements.push_back(
                    {.key = key, .value = value, .flaw = is_pooled ? Flaw::pooled : Flaw::none});
            }
            for (const auto* key : run.failed) {
                side.measurements.push_back({.key = key, .status = Status::failed});
            }
            if (records.is_whole(run)) {
                ++whole_runs;
                bad_runs += !run.has_reported() || std::ranges::count(run.failed, job.key) > 0 ? 1U : 0U;
            }
        }
    }
    merge_repeats(side.measurements);
    std::erase_if(side.measurements, [&](const Measurement& one) { return one.key == job.key; });
    // On the base, one bad run shows that they are not new. A farm loses the odd job by itself.
    if (bad_runs > 0 && !side.measurements.empty() && (is_base || (2 * bad_runs > whole_runs && bad_runs > 1))) {
        side.measurements.push_back(job);
    }
    std::erase_if(side.measurements,
                  [&](const Measurement& one) { return options.is_wanted && !options.is_wanted(one.key); });
    return side;
}

std::size_t reports_of(const Records& records, const Revision& revision) {
    return static_cast<std::size_t>(std::ranges::count_if(
        records.runs, [&](const RunRecord& run) { return run.revision == revision && run.has_reported(); }));
}

/// The models of device on which a revision's harness has reported, if only failures.
std::set<std::string> machines_of(const Records& records, const Revision& revision) {
    std::set<std::string> machines;
    for (const auto& run : records.runs) {
        if (run.revision == revision && run.has_reported()) {
            machines.insert(run.machine());
        }
    }
    return machines;
}

/// A visit's best run and a mean of differences both pass over a change that strikes only some runs.
void heed_outliers(Comparison& row, const Records& records, const Sides& sides, const config::Policy& policy,
                   std::size_t tests) {
    SideValues values;
    for (const auto* run : records.in_order()) {
        const auto side = std::ranges::find(sides, run->revision);
        if (const auto figure = run->figure(row.key); figure && *figure > 0 && side != sides.end()) {
            values[side == sides.begin() ? 0 : 1].push_back(std::log(*figure));
        }
    }
    const auto band = band_of_outliers(values, std::max(analysis::small_move, std::log1p(policy.min_effect)), tests);
    if (!band || (row.verdict != Verdict::unchanged && row.verdict != Verdict::inconclusive)) {
        return;
    }
    const auto worse = [&](const std::vector<double>& side) {
        return std::ranges::count_if(side, [&](double value) {
            return policy.better == Better::lower ? value > band->high : value < band->low;
        });
    };
    if (worse(values[1]) > 1) {
        row.verdict = Verdict::inconclusive;
        row.runs_needed = {};
        row.note =
            fmt::format("{} of {} new runs are far worse than the rest, and {} of {} before; `bisect` tests that",
                        worse(values[1]), values[1].size(), worse(values[0]), values[0].size());
    }
}

struct Rows {
    std::vector<Comparison> rows;
    bool need_builds = false;
};

Rows judge_all(const Measurer& measurer, const Sides& sides, const config::Settings& settings,
               const AbOptions& options) {
    const auto& records = measurer.records();
    const std::array runs{side_of(records, sides, 0, options), side_of(records, sides, 1, options)};
    const std::array machines{machines_of(records, sides[0]), machines_of(records, sides[1])};
    const auto& recipe = measurer.config().recipe;
    const bool is_remote = recipe.runner == config::Runner::remote;
    auto rows = analysis::unpaired_rows(runs[0], runs[1], settings);
    for (auto& row : rows) {
        if (row.key == job_key()) {
            row.note =
                row.failed_before ? "runs of both sides exit with an error" : "most of its runs exit with an error";
        } else if (std::ranges::any_of(machines, [&](const auto& own) {
                       return is_remote ? !own.contains(machine_of(*row.key)) : own.empty();
                   })) {
            row.verdict = Verdict::inconclusive;
            row.note = is_remote ? "only one side has a result on this device" : "only one side has run";
        }
    }
    std::map<Key, std::size_t, decltype(&key_less)> paired(key_less);
    for (const auto& run : runs) {
        for (const auto& one : run.measurements) {
            paired[one.key] += one.status == Status::ok && !settings.policy(*one.key).ignore ? 1U : 0U;
        }
    }
    std::erase_if(paired, [](const auto& entry) { return entry.second < 2; });
    const auto pairs =
        pairs_in(measurer, sides, [&](std::size_t round) { return records.rounds[round].compares(sides); });
    const double alpha = options.alpha / stats::real(std::max<std::size_t>(1, paired.size() + rows.size()));
    bool need_builds = false;
    for (const auto& entry : paired) {
        const auto* key = entry.first;
        const auto policy = settings.policy(*key);
        const Judging judging{policy, alpha, pairs.weight,
                              recipe.keep_builds && sides[0] != sides[1] && has_luck(key, recipe)};
        const BothPairs own(pairs, key, policy.better);
        Judged judged{{key}};
        auto& row = judged.row;
        // A verdict stands from the first look that reached it.
        for (std::size_t count = 1; count <= own.medians.size() && row.verdict == Verdict::inconclusive; ++count) {
            judged = judge_both(key, own, count, judging);
        }
        need_builds |= judged.needs_builds;
        heed_outliers(row, records, sides, policy, paired.size());
        // One pair is too few to say that a budget is crossed.
        if (!own.medians.empty() && (row.verdict != Verdict::inconclusive || !policy.budget)) {
            analysis::apply_policy(row, policy);
        }
        rows.push_back(row);
    }
    analysis::weigh_circumstances(rows, runs[0], runs[1], settings);
    return {std::move(rows), need_builds};
}

/// The benchmarks to ask for next. A new selection costs a pair where visits pair with their neighbours, so it is made
/// only once it saves a quarter of the last.
Selection unsettled(const Measurer& measurer, const Sides& sides, std::span<const Comparison> rows) {
    const auto& records = measurer.records();
    std::set<std::string> all;
    std::set<std::string> open;
    for (const auto& row : rows) {
        all.insert(row.key->benchmark);
        if (is_open(row)) {
            open.insert(row.key->benchmark);
        }
    }
    if (open.empty() || !measurer.config().recipe.can_select() || records.selecting() == Selecting::fails ||
        !records.rounds.back().compares(sides)) {
        return {};
    }
    // A model of device that comes for the first time unsettles benchmarks again.
    const auto& last = records.rounds.back().tests;
    const bool serves = last.empty() || std::ranges::includes(last, open);
    return serves && 4 * open.size() > 3 * (last.empty() ? all.size() : last.size())
               ? last
               : Selection(open.begin(), open.end());
}

std::string how_paired(const config::Recipe& recipe) {
    if (recipe.duet) {
        return "in duets on one core";
    }
    if (recipe.runner == config::Runner::remote) {
        return "paired within each model of device";
    }
    return recipe.keep_builds ? "in pairs of random order" : "visiting the two sides in turn";
}

/// What a reader should know of the clocks that the two sides had, and of throttling.
std::vector<std::string> notes_on_conditions(const Records& records, const Sides& sides) {
    // A GPU's boost moves its clock by a percent or two in any case.
    constexpr double notable_clock_change = 0.03;
    std::vector<std::string> notes;
    std::array<RunInfo, 2> pooled;
    std::set<std::string> machines;
    for (std::size_t side = 0; side < sides.size(); ++side) {
        std::vector<Labels> environments;
        std::size_t throttled = 0;
        for (const auto& run : records.runs) {
            if (run.revision != sides[side] || run.results.empty()) {
                continue;
            }
            environments.push_back(run.environment);
            machines.insert(run.machine());
            if (run.environment.contains(throttle_fact) && run.environment.at(throttle_fact) != "no") {
                ++throttled;
            }
        }
        pool_conditions(pooled[side].environment, environments);
        if (throttled > 0 && (side == 0 || sides[0] != sides[1])) {
            const auto& reasons = pooled[side].environment[throttle_fact];
            notes.push_back(fmt::format("The device was throttled in {} of {} of {}{}.", throttled,
                                        text::count(environments.size(), "run"), short_name(sides[side]),
                                        reasons == "yes" ? "" : ": " + text::printable(reasons)));
        }
    }
    const auto before = clock_of(pooled[0]);
    const auto after = clock_of(pooled[1]);
    // Over several models of device, a median clock says only which of them came more often.
    if (before && after && machines.size() == 1 && std::abs(*after - *before) >= notable_clock_change * *before) {
        notes.push_back(fmt::format("The clock was {:.0f} MHz for {}, and {:.0f} MHz for {} ({:+.1f}%), which may be "
                                    "a part of any change.",
                                    *before, short_name(sides[0]), *after, short_name(sides[1]),
                                    100 * (*after / *before - 1)));
    }
    return notes;
}

} // namespace

ComparisonReport comparison_so_far(const Measurer& measurer, const Sides& sides, const config::Settings& settings,
                                   const AbOptions& options) {
    const auto& records = measurer.records();
    const auto& recipe = measurer.config().recipe;
    ComparisonReport report{short_name(sides[0]), short_name(sides[1])};
    if (are_one(records, sides)) {
        report.rows = {{intern({"artifacts", "value"}), Verdict::unchanged, 1, 1, {1, 1, 0}, {}, Basis::exact}};
        report.notes = {"Both revisions build the same artifacts, so nothing was run."};
        return report;
    }
    report.rows = judge_all(measurer, sides, settings, options).rows;
    report.notes = {fmt::format("{}, {}. The intervals hold together {:g} times in 100, however early the runs stop.",
                                text::count(runs_spent(records, sides), "run"), how_paired(recipe),
                                100 * (1 - options.alpha))};
    for (const auto& side : std::set(sides.begin(), sides.end())) {
        const auto lost = static_cast<std::size_t>(std::ranges::count(records.runs, side, &RunRecord::revision)) -
                          records.good_runs(side);
        if (lost > 0) {
            report.notes.push_back(fmt::format("{} of {} gave no results; in the last, {}.", text::count(lost, "run"),
                                               short_name(side), records.last_failure(side).cause));
        }
    }
    std::ranges::move(notes_on_conditions(records, sides), std::back_inserter(report.notes));
    if (sides[0].prebuilt.has_value()) {
        report.notes.emplace_back("Both sides are prebuilt.");
    }
    const auto advice = fails_already(report.rows, options) ? "It stopped at the first verdict that fails the gate."
                                                            : quieter_advice(recipe);
    if (!advice.empty() && std::ranges::any_of(report.rows, is_open)) {
        report.notes.push_back(advice);
    }
    analysis::conclude(report);
    return report;
}

ComparisonReport compare_revisions(Measurer& measurer, const Sides& sides, const config::Settings& settings,
                                   const AbOptions& options, const AbObserver& observer) {
    const auto& config = measurer.config();
    const auto& records = measurer.records();
    while (!are_one(records, sides)) {
        const auto [rows, need_builds] = judge_all(measurer, sides, settings, options);
        const auto open = static_cast<std::size_t>(std::ranges::count_if(rows, is_open));
        const bool is_late = config.timeout > 0 && records.seconds() > config.timeout;
        const bool has_both = std::min(reports_of(records, sides[0]), reports_of(records, sides[1])) >= 2;
        const auto runs = runs_spent(records, sides);
        if ((has_both && (open == 0 || fails_already(rows, options) || is_late)) || runs + 2 > options.max_runs) {
            break;
        }
        observer(open);
        const auto last = records.rounds.empty() ? Selection{} : records.rounds.back().tests;
        const double build_cost = options.build_cost.value_or(records.times(sides[0], last).build_cost());
        if (need_builds) {
            measurer.discard_builds(sides);
        }
        auto round =
            next_pair(measurer, {sides[0], sides[1]}, runs_a_visit(measurer.share_build(sides) ? 0 : build_cost),
                      options.jobs, options.max_runs - runs);
        round.tests = has_both ? unsettled(measurer, sides, rows) : Selection{};
        measurer.measure(std::move(round));
        // A harness that says which benchmarks failed has given a verdict, and no error.
        for (const auto& [side, role] : {std::pair(&sides[0], "the base"), {&sides[1], "the new revision"}}) {
            const auto failure = records.failure_of(*side);
            if (failure && (failure->is_of_build || records.good_runs(*side) > 0 || reports_of(records, *side) < 2)) {
                measurer.fail(*side, role);
            }
        }
    }
    return comparison_so_far(measurer, sides, settings, options);
}

} // namespace regress::bisect
