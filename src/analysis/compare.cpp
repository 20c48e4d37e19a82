#include "analysis/compare.h"

#include "stats/change_points.h"
#include "stats/effects.h"
#include "stats/iterations.h"
#include "stats/trial_noise.h"
#include "support/text.h"

#include <fmt/core.h>

#include <unordered_map>

namespace regress::analysis {
namespace {

using stats::real;
using stats::square;

// `unchanged` needs the whole 95% interval inside this, or inside the smallest effect if that is larger.
constexpr double small_move = 0.05;

// A history this short says less than the other benchmarks do. Its noise has spikes, so however long it is, it
// is given the tails of a t with five degrees.
constexpr std::size_t least_history = 5;
constexpr double history_degrees = 5;

// Two runs on one machine seldom differ as a whole by more than this; a larger common move is the code's.
constexpr double machine_move = 0.2;

/// A series that both sides measured.
struct Pair {
    Comparison row;
    const Measurement* base = nullptr;
    const Measurement* next = nullptr;
    config::Policy policy;
    Scale scale;
    double before = 0;
    double difference = 0;
    double rounding = 0;
    double common = 0; ///< the part of the difference that the whole suite shares
    stats::TrialEvidence evidence;
    stats::Variance variance;
    stats::Estimate estimate;
};

Pair pair_up(const Measurement& base, const Measurement& next, const config::Policy& policy) {
    auto values = trial_centres(base);
    const auto base_count = values.size();
    std::ranges::copy(trial_centres(next), std::back_inserter(values));
    // The scale must not depend on which side is which.
    auto sorted = values;
    std::ranges::sort(sorted, {}, [](double value) { return value > 0 ? 1 / value : value; });
    Pair pair{{.key = base.key, .base_trials = base_count, .next_trials = values.size() - base_count},
              &base,
              &next,
              policy,
              Scale(sorted, policy.better)};
    Rounding rounding(*base.key);
    double step = 0;
    const double typical = stats::mean(values);
    for (double& value : values) {
        step = rounding.see(value);
        value = pair.scale.to(value);
    }
    pair.rounding = is_countable(*base.key) ? 0
                                            : std::min(rounding.coarsest(!base.trials.empty() && !next.trials.empty()),
                                                       pair.scale.distance(step, typical));
    const auto before = std::span(values).first(base_count);
    const auto after = std::span(values).subspan(base_count);
    pair.before = stats::mean(before);
    pair.difference = stats::mean(after) - pair.before;
    pair.evidence.own = stats::pooled({stats::variance(before), real(before.size() - 1)},
                                      {stats::variance(after), real(after.size() - 1)});
    std::vector<double> wanders;
    for (const auto* side : {&base, &next}) {
        for (const auto& trial : side->trials) {
            if (trial.count > 1) {
                wanders.push_back(square(pair.scale.distance(trial.wander, trial.centre)));
            }
        }
    }
    if (!wanders.empty()) {
        pair.evidence.wander = std::sqrt(stats::mean(wanders));
    }
    // Memory use varies from run to run unless its repeats show otherwise; a count does not.
    const bool seen_steady = pair.evidence.own.degrees > 0 || pair.evidence.wander ||
                             text::contains(base.key->metric, "/op") || base.key->metric == "allocated";
    const bool may_be_exact =
        base.key->unit == "count" || (base.key->unit == "B" && (seen_steady || !pair.scale.is_logarithmic()));
    if (may_be_exact && pair.evidence.own.value < 1e-20 && pair.evidence.wander.value_or(0) < 1e-10) {
        pair.row.basis = Basis::exact;
    }
    return pair;
}

std::optional<stats::Variance> variance_in(const Series& series, const Pair& pair) {
    constexpr double least_noise = 1e-4; // far below any smallest effect
    auto values = values_of(series);
    if (values.size() < least_history) {
        return std::nullopt;
    }
    for (double& value : values) {
        value = pair.scale.to(value);
    }
    return stats::Variance{square(stats::segment_alone(values, least_noise).scale),
                           std::min(history_degrees, real(values.size() - 1))};
}

/// Gives each pair its variance and its estimate. Returns the move that the whole suite shares.
double estimate_all(std::span<Pair*> pairs, const History& history) {
    std::vector<double> unrepeated;
    for (const auto* pair : pairs) {
        if (pair->evidence.own.degrees == 0 && pair->scale.is_logarithmic()) {
            unrepeated.push_back(pair->difference);
        }
    }
    const double common = unrepeated.size() >= stats::least_for_prior ? stats::median(unrepeated) : 0;
    std::vector<stats::TrialEvidence> suite;
    for (auto* pair : pairs) {
        pair->common = pair->evidence.own.degrees == 0 && pair->scale.is_logarithmic() && !is_countable(*pair->row.key)
                           ? common
                           : 0;
        pair->evidence.difference = pair->difference - pair->common;
        suite.push_back(pair->evidence);
    }
    std::unordered_map<Key, const Series*> known;
    for (const auto& series : history.series) {
        known[series.key] = &series;
    }
    const auto priors = stats::prior_variances(suite);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        auto& pair = *pairs[i];
        auto& row = pair.row;
        pair.variance = stats::pooled(pair.evidence.own, priors[i]);
        row.basis = suite.size() >= stats::least_for_prior ? Basis::other_benchmarks : Basis::assumption;
        row.basis = pair.evidence.own.degrees > 0 ? Basis::repeats : row.basis;
        double share = 1 / real(row.base_trials) + 1 / real(row.next_trials);
        if (const auto past = known.contains(row.key) ? variance_in(*known[row.key], pair) : std::nullopt) {
            // Trials of one night share that night's luck, so repeats do not divide this variance.
            if (row.basis != Basis::repeats || 2 * past->value > share * pair.variance.value) {
                pair.variance = *past;
                row.basis = Basis::history;
                pair.common = 0;
                share = 2;
            }
        }
        // Rounding does not average out. And a few trials that happen to agree are no proof of a noise far below
        // the smallest effect.
        const double floor = square(pair.rounding) / 6 + share * square(std::max(pair.policy.min_effect / 3, 1e-6));
        // A common move may be the machine's, so a benchmark must stand out both with and without it.
        const double own = std::abs(pair.common) < machine_move ? pair.difference - pair.common : pair.difference;
        const double modest =
            own * pair.difference <= 0 ? 0 : std::copysign(std::min(std::abs(own), std::abs(pair.difference)), own);
        pair.estimate = {modest, std::sqrt(share * pair.variance.value + floor), pair.variance.degrees};
    }
    return common;
}

/// Warns of what the steady state's median leaves out.
std::string caveat(const Pair& pair) {
    for (const auto* side : {pair.base, pair.next}) {
        for (const auto& trial : side->trials) {
            if (const auto shift = stats::late_shift(trial.iterations, trial.warmup)) {
                return fmt::format("{} shifts {:+.0f}% at iteration {}", side == pair.base ? "base" : "new",
                                   100 * shift->change, shift->index + 1);
            }
        }
    }
    return {};
}

void judge(Pair& pair, double probability, double certainty) {
    auto& row = pair.row;
    const bool exact = row.basis == Basis::exact;
    const double margin = exact ? 0 : pair.estimate.margin() + std::abs(pair.difference - pair.estimate.value);
    row.move = pair.scale.move(pair.before, pair.before + pair.difference, margin);
    row.base = row.move.before;
    row.next = row.move.after;
    row.p_value = exact ? std::nullopt : std::optional(pair.estimate.p_value());
    row.note = caveat(pair);
    const double size = std::abs(pair.difference);
    const double least = std::log1p(pair.policy.min_effect);
    const double small = std::max(least, small_move);
    const double headline = pair.scale.to(pair.next->value) - pair.scale.to(pair.base->value);
    if (size >= least && size > 0 && (exact || (probability >= certainty && *row.p_value < 0.05))) {
        row.verdict = pair.difference > 0 ? Verdict::regressed : Verdict::improved;
        if (!pair.policy.reports(row.move.after - row.move.before)) {
            row.verdict = Verdict::inconclusive;
            row.note = "moved in a direction that the settings ignore";
        }
    } else if (std::abs(headline) > 2 * small && size < small && row.move.change) {
        row.note = fmt::format("the typical iteration held, but the harness's figure moved {:+.0f}%",
                               100 * (pair.next->value / pair.base->value - 1));
    } else if (exact || (size + margin < small && size < std::max(least, margin)) ||
               (size < least && row.basis != Basis::repeats) || size == 0) {
        row.verdict = Verdict::unchanged;
    } else {
        const double needed = stats::trials_to_detect(std::max(size, small - size), std::sqrt(pair.variance.value));
        row.runs_needed =
            std::max(static_cast<std::size_t>(std::min(needed, 1e6)), std::max(row.base_trials, row.next_trials) + 2);
    }
    if (const auto budget = pair.policy.budget; budget && pair.scale.to(*row.next) > pair.scale.to(*budget)) {
        row.verdict = pair.before <= pair.scale.to(*budget) ? Verdict::regressed : row.verdict;
        row.note = "past its budget";
    }
}

/// The row for a series that at most one side measured.
std::optional<Comparison> one_sided(const Measurement* base, const Measurement* next) {
    const auto value = [](const Measurement* side) {
        return side != nullptr && side->status == Status::ok ? std::optional(stats::median(trial_centres(*side)))
                                                             : std::nullopt;
    };
    Comparison row{.key = (base != nullptr ? base : next)->key, .base = value(base), .next = value(next)};
    if (next != nullptr && (next->status == Status::failed || next->status == Status::timeout)) {
        row.verdict = Verdict::failed;
        row.note = std::string(next->status == Status::timeout ? "timed out" : "") +
                   (base != nullptr && !row.base && next->status != Status::timeout ? "as before" : "");
    } else if (row.base || row.next) {
        row.verdict = row.next ? Verdict::added : Verdict::removed;
        row.note = row.next && base != nullptr ? "had no result before" : "";
    } else {
        return std::nullopt;
    }
    return row;
}

void explain(ComparisonReport& report, std::span<const Pair> pairs, double common) {
    const auto add = [&](auto test, std::string_view sentence) {
        if (const auto count = static_cast<std::size_t>(std::ranges::count_if(pairs, test)); count > 0) {
            report.notes.push_back(count == pairs.size()
                                       ? std::string(sentence)
                                       : fmt::format("For {}: {}", text::count(count, "benchmark"), sentence));
        }
    };
    const auto by = [](Basis basis) { return [basis](const Pair& pair) { return pair.row.basis == basis; }; };
    add(by(Basis::repeats), "Noise is measured between repeated runs.");
    add(by(Basis::history), "Noise is taken from the history.");
    add(by(Basis::other_benchmarks),
        "With one run a side and no history, noise is judged by how the other benchmarks moved.");
    add(by(Basis::assumption),
        "With one run a side and few benchmarks, noise is assumed. Repeat the runs, or pass --history.");
    add([](const Pair& pair) { return pair.policy.better_guessed; },
        "That lower is better is a guess. Set `better` in regress.yaml.");
    if (std::abs(common) > small_move / 2) {
        report.notes.push_back(fmt::format(
            "The whole suite got {:.1f}% {}. {}", 100 * std::expm1(std::abs(common)), common > 0 ? "worse" : "better",
            std::abs(common) < machine_move ? "That may be the machine; repeat the runs to tell."
                                            : "Check that both sides ran on the same machine."));
    }
}

} // namespace

void conclude(ComparisonReport& report) {
    const auto harm = [](const Comparison& row) {
        const double size =
            row.move.change ? std::abs(std::log1p(*row.move.change)) : std::numeric_limits<double>::infinity();
        return row.move.worse ? size : -size;
    };
    std::ranges::sort(report.rows, key_less, &Comparison::key);
    std::ranges::stable_sort(report.rows, {}, [&](const Comparison& row) {
        return std::pair(row.verdict, row.verdict == Verdict::improved ? harm(row) : -harm(row));
    });
    std::vector<double> logs;
    for (const auto& row : report.rows) {
        if (row.base > 0 && row.next > 0) {
            logs.push_back(harm(row));
        }
    }
    if (!logs.empty()) {
        report.geometric_mean = std::expm1(stats::mean(logs));
    }
}

ComparisonReport compare(const Run& base, const Run& next, const config::Settings& settings, const History& history,
                         double certainty) {
    std::map<Key, std::array<const Measurement*, 2>, decltype(&key_less)> sides(key_less);
    for (const auto& measurement : base.measurements) {
        sides[measurement.key][0] = &measurement;
    }
    for (const auto& measurement : next.measurements) {
        sides[measurement.key][1] = &measurement;
    }
    ComparisonReport report{base.info.source, next.info.source};
    std::vector<Pair> pairs;
    for (const auto& [key, both] : sides) {
        const auto policy = settings.policy(*key);
        if (policy.ignore) {
            continue;
        }
        if (std::ranges::all_of(
                both, [](const Measurement* side) { return side != nullptr && side->status == Status::ok; })) {
            pairs.push_back(pair_up(*both[0], *both[1], policy));
        } else if (const auto row = one_sided(both[0], both[1])) {
            report.rows.push_back(*row);
        }
    }
    std::vector<Pair*> noisy;
    for (auto& pair : pairs) {
        // What is 0 on both sides says nothing about the others' noise.
        if (!pair.scale.is_logarithmic() && pair.difference == 0 && pair.evidence.own.value == 0) {
            pair.row.basis = Basis::exact;
        }
        if (pair.row.basis == Basis::exact) {
            judge(pair, 1, certainty);
        } else {
            noisy.push_back(&pair);
        }
    }
    const double common = estimate_all(noisy, history);
    std::vector<stats::Estimate> estimates(noisy.size());
    std::ranges::transform(noisy, estimates.begin(), &Pair::estimate);
    const auto probabilities = stats::change_probabilities(estimates);
    const double threshold = stats::calling_threshold(probabilities, certainty);
    for (std::size_t i = 0; i < noisy.size(); ++i) {
        judge(*noisy[i], probabilities[i], threshold);
    }
    for (const auto& pair : pairs) {
        report.rows.push_back(pair.row);
    }
    explain(report, pairs, common);
    for (const auto& change : environment_changes(base.info, next.info)) {
        report.notes.push_back(
            fmt::format("The environment differs: {} went from {} to {}.", change.name, change.before, change.after));
    }
    conclude(report);
    return report;
}

} // namespace regress::analysis
