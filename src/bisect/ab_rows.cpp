#include "bisect/ab_rows.h"

#include "analysis/verdicts/circumstances.h"
#include "analysis/verdicts/compare.h"
#include "analysis/verdicts/questions.h"
#include "model/condense.h"
#include "model/runs.h"
#include "stats/robust.h"

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

using BothRuns = std::array<Run, 2>;
using Paired = std::map<Key, std::array<const Measurement*, 2>, decltype(&key_less)>;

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
                auto& one = side.measurements.emplace_back(
                    Measurement{.key = key, .value = value, .flaw = is_pooled ? Flaw::pooled : Flaw::none});
                if (const auto answers = run.answers.find(key); answers != run.answers.end()) {
                    one.trials = {{.centre = value, .answers = answers->second}};
                }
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

Paired measured_by_both(const BothRuns& runs, const config::Settings& settings) {
    Paired paired(key_less);
    for (std::size_t side = 0; side < runs.size(); ++side) {
        for (const auto& one : runs.at(side).measurements) {
            if (one.status == Status::ok && !settings.policy(*one.key).ignore) {
                paired[one.key].at(side) = &one;
            }
        }
    }
    std::erase_if(paired, [](const auto& entry) { return entry.second[0] == nullptr || entry.second[1] == nullptr; });
    return paired;
}

std::vector<Comparison> lone_rows(const Measurer& measurer, const Sides& sides, const BothRuns& runs,
                                  const config::Settings& settings) {
    const std::array machines{machines_of(measurer.records(), sides[0]), machines_of(measurer.records(), sides[1])};
    const bool is_remote = measurer.config().recipe.runner == config::Runner::remote;
    auto rows = analysis::unpaired_rows(runs[0], runs[1], settings);
    // A run that crashed before any other had been made could not know what it lacked.
    const bool crashes = std::ranges::count(runs[1].measurements, job_key(), &Measurement::key) > 0;
    for (auto& row : rows) {
        row.shown = crashes && row.shown == Shown::gone && row.base ? Shown::broken : row.shown;
        if (row.key == job_key()) {
            row.add(Concern::job_errors);
        } else if (std::ranges::any_of(machines, [&](const auto& own) {
                       return is_remote ? !own.contains(machine_of(*row.key)) : own.empty();
                   })) {
            row.add(is_remote ? Concern::one_side_on_device : Concern::one_side_ran);
        }
    }
    return rows;
}

/// The new side's runs share one build and one spell, so they count as one. Their figure is the middle one, or the
/// better of the middle two.
std::vector<Comparison> rows_against_history(Run next, const analysis::Baseline& past,
                                             const config::Settings& settings) {
    std::set<std::string> machines;
    for (auto& one : next.measurements) {
        machines.insert(machine_of(*one.key));
        auto values = trial_centres(one);
        std::ranges::sort(values, {}, [better = settings.policy(*one.key).better](double value) {
            return better == Better::lower ? value : -value;
        });
        one.value = values[(values.size() - 1) / 2];
        one.trials.clear();
    }
    auto base = past.run;
    std::erase_if(base.measurements, [&](const Measurement& one) { return !machines.contains(machine_of(*one.key)); });
    auto rows = analysis::estimate_moves(base, next, settings, past.noises, analysis::usual_certainty,
                                         analysis::BaseTrials::runs)
                    .rows;
    std::ranges::for_each(rows, [](Comparison& row) { row.add(Concern::against_history); });
    return rows;
}

Judging judging_of(Key key, const config::Recipe& recipe, const Sides& sides, const config::Settings& settings,
                   const AbOptions& options) {
    Judging judging{.policy = settings.policy(*key),
                    .aim = aim_of(options),
                    .confidence = 1 - options.alpha,
                    .shares_luck = recipe.keep_builds && sides[0] != sides[1] && has_luck(key, recipe)};
    if (!recipe.keep_builds && sides[0] != sides[1] && recipe.runner == config::Runner::local) {
        const auto& past = options.past;
        judging.visits = {past && analysis::is_known(past->noises, key) ? &past->noises.at(key) : nullptr,
                          past && past->is_of_pool, judging.policy.min_effect};
    }
    return judging;
}

/// `tests` is how many rows share the error rate.
AbRows paired_rows(const Measurer& measurer, const Sides& sides, const Paired& paired, std::size_t tests,
                   const config::Settings& settings, const AbOptions& options) {
    const auto& records = measurer.records();
    const auto pairs =
        pairs_in(measurer, sides, [&](std::size_t round) { return records.rounds[round].compares(sides); });
    const auto is_of_questions = [](const Paired::value_type& entry) {
        return analysis::has_sampling_error(*entry.second[0], *entry.second[1]);
    };
    const auto scores = static_cast<std::size_t>(std::ranges::count_if(paired, is_of_questions));
    AbRows all;
    auto& rows = all.report.rows;
    std::vector<std::size_t> estimated;
    std::vector<stats::Estimate> estimates;
    for (const auto& entry : paired) {
        const auto* key = entry.first;
        auto judging = judging_of(key, measurer.config().recipe, sides, settings, options);
        if (is_of_questions(entry)) {
            rows.push_back(analysis::compare_scores(*entry.second[0], *entry.second[1], judging.policy, scores));
            continue;
        }
        judging.alpha = options.alpha / stats::real(tests);
        judging.weight = pairs.weight;
        auto judged = judge_in_order(key, BothPairs(pairs, key, judging.policy.better), judging);
        all.need_builds |= judged.needs_builds;
        add_outliers(judged.row, records, sides, judging.policy, paired.size());
        if (std::isfinite(judged.plain.error) && judged.plain.error > 0) {
            estimated.push_back(rows.size());
            estimates.push_back(judged.plain);
        }
        rows.push_back(std::move(judged.row));
    }
    const auto chances =
        options.gate.exists() || options.past ? stats::change_probabilities(estimates) : std::vector<double>{};
    for (std::size_t i = 0; i < chances.size(); ++i) {
        rows[estimated[i]].chance = chances[i];
    }
    return all;
}

} // namespace

Aim aim_of(const AbOptions& options) {
    if (options.precision) {
        return Aim::precision;
    }
    // Whether a signal is fixed takes proof of a gain too.
    return (options.gate.seeks_only_losses() && !options.is_wanted) || (options.past && !options.gate.exists())
               ? Aim::losses
               : Aim::verdicts;
}

std::size_t reports_of(const Records& records, const Revision& revision) {
    return static_cast<std::size_t>(std::ranges::count_if(
        records.runs, [&](const RunRecord& run) { return run.revision == revision && run.has_reported(); }));
}

bool is_broken(const Records& records, const Revision& revision) {
    const auto failure = records.failure_of(revision);
    return failure && (failure->is_of_build || records.good_runs(revision) > 0 || reports_of(records, revision) < 2);
}

bool has_crashed(const Records& records, const Sides& sides, const AbOptions& options) {
    return options.gate.exists() && is_broken(records, sides[1]) && records.good_runs(sides[1]) == 0 &&
           records.good_runs(sides[0]) > 0;
}

AbRows ab_rows(const Measurer& measurer, const Sides& sides, const config::Settings& settings,
               const AbOptions& options) {
    const auto& records = measurer.records();
    AbRows all;
    if (has_crashed(records, sides, options)) {
        const auto failure = records.last_failure(sides[1]);
        Comparison row{{.key = failure.is_of_build ? intern({"build", "job"}) : job_key(), .shown = Shown::broken}};
        row.add(Concern::failure_cause, failure.cause);
        all.report.rows = {row};
        analysis::conclude(all.report, {});
        return all;
    }
    const BothRuns runs{side_of(records, sides, 0, options), side_of(records, sides, 1, options)};
    const bool has_whole_base = std::ranges::any_of(records.runs, [&](const RunRecord& run) {
        return run.revision == sides[0] && run.has_reported() && records.is_whole(run);
    });
    const auto paired = measured_by_both(runs, settings);
    auto others = options.past && options.is_past_alike && !has_whole_base
                      ? rows_against_history(runs[1], *options.past, settings)
                      : lone_rows(measurer, sides, runs, settings);
    std::erase_if(others, [&](const Comparison& row) { return paired.contains(row.key); });
    all = paired_rows(measurer, sides, paired, paired.size() + others.size(), settings, options);
    analysis::add_circumstances(all.report.rows, runs[0], runs[1], settings);
    std::ranges::move(others, std::back_inserter(all.report.rows));
    analysis::conclude(all.report, settings);
    return all;
}

} // namespace regress::bisect
