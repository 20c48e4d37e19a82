#include "analysis/verdicts/compare.h"

#include "analysis/verdicts/circumstances.h"
#include "analysis/verdicts/questions.h"
#include "analysis/verdicts/sorts.h"
#include "model/condense.h"
#include "model/packages.h"
#include "model/wording.h"
#include "stats/iterations.h"
#include "stats/robust.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace regress::analysis {
namespace {

/// What the steady state's median leaves out.
void add_late_shift(Pair& pair) {
    for (const auto* side : {pair.base, pair.next}) {
        for (const auto& trial : side->trials) {
            if (const auto shift = stats::late_shift(trial.iterations, trial.warmup)) {
                pair.row.add(Concern::late_shift, {shift->change, stats::real(shift->index + 1)},
                             side == pair.base ? "base" : "new");
                return;
            }
        }
    }
}

void add_caveats(Pair& pair, double small, const PastNoises& noises) {
    auto& row = pair.row;
    add_late_shift(pair);
    const double headline = pair.scale.to(pair.next->value) - pair.scale.to(pair.base->value);
    const bool is_called = row.shown == Shown::worse || row.shown == Shown::better;
    if (!is_called && std::abs(headline) > 2 * small && std::abs(pair.difference) < small && row.move.change) {
        // Where the base's own figure lies apart from its typical iteration, it comes and goes with spikes.
        const bool is_base_calm = std::abs(pair.scale.to(pair.base->value) - pair.before) < small / 2;
        row.add(headline > 2 * large_loss && is_base_calm ? Concern::mean_much_worse : Concern::mean_moved,
                {pair.next->value / pair.base->value - 1});
    }
    if (discord(*pair.base) || discord(*pair.next)) {
        row.add(Concern::trials_differ);
    }
    if (!is_called && row.move.worse && pair.common >= std::max(large_loss, small)) {
        row.add(Concern::suite_moved);
    }
    const bool is_one_step = std::abs(pair.difference) > small && std::abs(pair.difference) < 1.5 * pair.rounding;
    if (pair.is_rounded_from_zero || (is_one_step && !is_called)) {
        row.add(Concern::within_rounding);
    }
    // The next spike may well be a little larger than the largest so far.
    constexpr double larger_spike = 1.25;
    if (const auto past = noises.find(row.key); past != noises.end() && row.shown == Shown::worse &&
                                                row.next_trials == 1 && pair.scale.is_logarithmic() &&
                                                pair.difference <= larger_spike * past->second.worst_spike) {
        row.add(Concern::own_spikes, {std::expm1(past->second.worst_spike)});
    }
}

void fill_row(Pair& pair, double certainty, const PastNoises& noises) {
    auto& row = pair.row;
    const bool exact = row.basis == Basis::exact;
    const double margin = exact ? 0 : pair.estimate.margin() + std::abs(pair.difference - pair.estimate.value);
    row.move = pair.scale.move(pair.before, pair.before + pair.difference, margin);
    row.base = row.move.before;
    row.next = row.move.after;
    row.error = pair.estimate.error;
    row.chance = pair.probability;
    row.p_value = exact ? std::nullopt : std::optional(pair.estimate.p_value());
    const double size = std::abs(pair.difference);
    const double least = std::log1p(pair.policy.min_effect);
    const double small = std::max(least, small_move);
    if (size >= least && size > 0 && (exact || (pair.probability >= certainty && *row.p_value < 0.05))) {
        row.shown = pair.difference > 0 ? Shown::worse : Shown::better;
    } else if (exact || (size + margin < small && size < std::max(least, margin)) || pair.is_still()) {
        row.shown = Shown::same;
    } else {
        const double needed = stats::trials_to_detect(std::max(size, small - size), std::sqrt(pair.variance.value));
        row.runs_needed =
            std::max(static_cast<std::size_t>(std::min(needed, 1e6)), std::max(row.base_trials, row.next_trials) + 2);
    }
    add_caveats(pair, small, noises);
}

using BothMeasurements = std::array<const Measurement*, 2>;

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
    const auto is_lone = [](const Pair& pair) { return pair.row.base_trials == 1 && pair.row.next_trials == 1; };
    add([&](const Pair& pair) { return is_lone(pair) && pair.row.basis == Basis::exact && !pair.is_still(); },
        "Counts are taken as exact. If they vary between runs, repeat the runs, or pass --history.");
    add(
        [&](const Pair& pair) {
            return is_lone(pair) && pair.row.shown == Shown::worse &&
                   (pair.row.basis == Basis::history || pair.row.basis == Basis::other_benchmarks);
        },
        "One run cannot tell a regression from a rare slow run. To be sure, repeat the runs.");
    add([](const Pair& pair) { return pair.policy.better_guessed; }, note_on_guess);
    if (std::abs(common) > small_move / 2) {
        report.notes.push_back(fmt::format(
            "The whole suite got {:.1f}% {}. {}", 100 * std::expm1(std::abs(common)), common > 0 ? "worse" : "better",
            std::abs(common) < machine_move ? "That may be the machine; repeat the runs to tell."
                                            : "Check that both sides ran on the same machine."));
    }
}

} // namespace

ComparisonReport estimate_moves(const Run& base, const Run& next, const config::Settings& settings,
                                const PastNoises& noises, double certainty, BaseTrials base_trials) {
    std::map<Key, BothMeasurements, decltype(&key_less)> sides(key_less);
    for (const auto& measurement : base.measurements) {
        sides[measurement.key][0] = &measurement;
    }
    for (const auto& measurement : next.measurements) {
        sides[measurement.key][1] = &measurement;
    }
    ComparisonReport report{.base = base.info.source,
                            .next = next.info.source,
                            .rows = unpaired_rows(base, next, settings),
                            .format = next.info.format};
    std::vector<Pair> pairs;
    std::vector<BothMeasurements> scores;
    for (const auto& [key, both] : sides) {
        const auto policy = settings.policy(*key);
        if (policy.ignore || !std::ranges::all_of(both, [](const Measurement* side) {
                return side != nullptr && side->status == Status::ok;
            })) {
            continue;
        }
        // A history keeps no answers, and has seen how far other commits moved the score.
        if (has_sampling_error(*both[0], *both[1]) && (base_trials == BaseTrials::repeats || !is_known(noises, key))) {
            scores.push_back(both);
            continue;
        }
        auto& pair = pairs.emplace_back(pair_up(*both[0], *both[1], policy));
        pair.base_runs = base_trials == BaseTrials::repeats ? 1 : pair.row.base_trials;
        if (base_trials == BaseTrials::both_runs) {
            pair.before = pair.scale.to(both[0]->value);
            pair.difference = pair.scale.to(both[1]->value) - pair.before;
        }
    }
    for (const auto& [before, after] : scores) {
        report.rows.push_back(compare_scores(*before, *after, settings.policy(*before->key), scores.size()));
    }
    find_exact(pairs);
    doubt_exact(pairs, noises);
    std::vector<Pair*> noisy;
    for (auto& pair : pairs) {
        if (pair.row.basis == Basis::exact) {
            fill_row(pair, certainty, noises);
        } else {
            noisy.push_back(&pair);
        }
    }
    const double common = estimate_pairs(noisy, noises);
    std::vector<double> probabilities(noisy.size());
    std::ranges::transform(noisy, probabilities.begin(), &Pair::probability);
    const double threshold = stats::calling_threshold(std::move(probabilities), certainty);
    for (auto* pair : noisy) {
        fill_row(*pair, threshold, noises);
    }
    for (const auto& pair : pairs) {
        report.rows.push_back(pair.row);
    }
    add_circumstances(report.rows, base, next, settings);
    explain(report, pairs, common);
    for (const auto& change : environment_changes(base.info, next.info)) {
        report.notes.push_back(
            fmt::format("The environment differs: {} went from {} to {}.", change.name, change.before, change.after));
    }
    std::vector<std::string> packages;
    for (const auto& [name, before, after] : base.info.environment.contains(packages_fact)
                                                 ? package_changes(base.info, next.info)
                                                 : std::vector<Difference>{}) {
        packages.push_back(
            fmt::format("{} {} → {}", name, before.empty() ? "none" : before, after.empty() ? "none" : after));
    }
    if (!packages.empty()) {
        constexpr std::size_t longest = 600;
        report.notes.push_back(fmt::format("{} changed too: {}.", text::count(packages.size(), "package"),
                                           text::shorten(text::join(packages, ", "), longest)));
    }
    return report;
}

ComparisonReport compare(const Run& base, const Run& next, const config::Settings& settings, const PastNoises& noises) {
    auto report = estimate_moves(base, next, settings, noises);
    conclude(report, settings);
    return report;
}

} // namespace regress::analysis
