#include "analysis/verdicts/compare.h"

#include "analysis/verdicts/sorts.h"
#include "model/condense.h"
#include "model/packages.h"
#include "stats/iterations.h"
#include "stats/robust.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace regress::analysis {
namespace {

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

void judge(Pair& pair, double certainty) {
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
    if (size >= least && size > 0 && (exact || (pair.probability >= certainty && *row.p_value < 0.05))) {
        row.verdict = pair.difference > 0 ? Verdict::regressed : Verdict::improved;
    } else if (std::abs(headline) > 2 * small && size < small && row.move.change) {
        row.note = fmt::format("the typical iteration held, but the harness's figure moved {:+.0f}%",
                               100 * (pair.next->value / pair.base->value - 1));
    } else if (exact || (size + margin < small && size < std::max(least, margin)) || pair.is_still()) {
        row.verdict = Verdict::unchanged;
    } else {
        const double needed = stats::trials_to_detect(std::max(size, small - size), std::sqrt(pair.variance.value));
        row.runs_needed =
            std::max(static_cast<std::size_t>(std::min(needed, 1e6)), std::max(row.base_trials, row.next_trials) + 2);
    }
    if (discord(*pair.base) || discord(*pair.next)) {
        row.verdict = row.verdict == Verdict::unchanged ? Verdict::inconclusive : row.verdict;
        row.note = "its trials differ severalfold";
    }
    apply_policy(row, pair.policy);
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
    const auto is_lone = [](const Pair& pair) { return pair.row.base_trials == 1 && pair.row.next_trials == 1; };
    add([&](const Pair& pair) { return is_lone(pair) && pair.row.basis == Basis::exact && !pair.is_still(); },
        "Counts are taken as exact. If they vary between runs, repeat the runs, or pass --history.");
    add(
        [&](const Pair& pair) {
            return is_lone(pair) && pair.row.verdict == Verdict::regressed &&
                   (pair.row.basis == Basis::history || pair.row.basis == Basis::other_benchmarks);
        },
        "One run cannot tell a regression from a rare slow run. To be sure, repeat the runs.");
    add([](const Pair& pair) { return pair.policy.better_guessed; }, guessed_direction);
    if (std::abs(common) > small_move / 2) {
        report.notes.push_back(fmt::format(
            "The whole suite got {:.1f}% {}. {}", 100 * std::expm1(std::abs(common)), common > 0 ? "worse" : "better",
            std::abs(common) < machine_move ? "That may be the machine; repeat the runs to tell."
                                            : "Check that both sides ran on the same machine."));
    }
}

} // namespace

ComparisonReport compare(const Run& base, const Run& next, const config::Settings& settings, const PastNoises& noises,
                         double certainty, BaseTrials base_trials) {
    std::map<Key, std::array<const Measurement*, 2>, decltype(&key_less)> sides(key_less);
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
    for (const auto& [key, both] : sides) {
        const auto policy = settings.policy(*key);
        if (policy.ignore) {
            continue;
        }
        if (std::ranges::all_of(
                both, [](const Measurement* side) { return side != nullptr && side->status == Status::ok; })) {
            pairs.push_back(pair_up(*both[0], *both[1], policy));
            pairs.back().base_runs = base_trials == BaseTrials::repeats ? 1 : pairs.back().row.base_trials;
            if (auto& pair = pairs.back(); base_trials == BaseTrials::both_runs) {
                pair.before = pair.scale.to(both[0]->value);
                pair.difference = pair.scale.to(both[1]->value) - pair.before;
            }
        }
    }
    find_exact(pairs);
    doubt_exact(pairs, noises);
    std::vector<Pair*> noisy;
    for (auto& pair : pairs) {
        if (pair.row.basis == Basis::exact) {
            judge(pair, certainty);
        } else {
            noisy.push_back(&pair);
        }
    }
    const double common = estimate_pairs(noisy, noises);
    std::vector<double> probabilities(noisy.size());
    std::ranges::transform(noisy, probabilities.begin(), &Pair::probability);
    const double threshold = stats::calling_threshold(std::move(probabilities), certainty);
    for (auto* pair : noisy) {
        judge(*pair, threshold);
    }
    for (const auto& pair : pairs) {
        report.rows.push_back(pair.row);
    }
    weigh_circumstances(report.rows, base, next, settings);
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
    conclude(report);
    return report;
}

} // namespace regress::analysis
