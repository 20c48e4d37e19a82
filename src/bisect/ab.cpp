#include "bisect/ab.h"

#include "analysis/compare.h"
#include "stats/effects.h"
#include "stats/robust.h"
#include "stats/sequential.h"
#include "support/console.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace regress::bisect {
namespace {

using Sides = std::array<Revision, 2>;

struct Tally {
    PairedValues pairs;
    std::array<std::vector<double>, 2> values;
};

/// The n-th good run of one side is paired with the n-th of the other.
std::vector<Comparison> judge_all(const Lab& lab, const config::Settings& settings, double alpha) {
    std::map<Key, Tally, decltype(&key_less)> tallies(key_less);
    for (const auto& run : lab.journal().runs()) {
        for (const auto& [key, value] : run.results) {
            if (settings.policy(*key).ignore) {
                continue;
            }
            auto& values = tallies[key].values;
            // A revision may be compared with itself, and then its runs take turns.
            const bool same = lab.config().start == lab.config().end;
            values[(same ? values[0].size() > values[1].size() : run.revision.at("") == lab.config().end) ? 1 : 0]
                .push_back(value);
        }
    }
    std::vector<Comparison> rows;
    for (auto& [key, tally] : tallies) {
        const auto& [base, next] = tally.values;
        if (base.empty() || next.empty()) {
            Comparison row{key, base.empty() ? Verdict::added : Verdict::removed};
            (base.empty() ? row.next : row.base) = stats::median(base.empty() ? next : base);
            rows.push_back(row);
            continue;
        }
        // A verdict stands from the first look that reached it.
        Comparison row;
        for (std::size_t i = 0; i < std::min(base.size(), next.size()) && row.verdict == Verdict::inconclusive; ++i) {
            tally.pairs.push_back({base[i], next[i]});
            row = judge_pairs(key, tally.pairs, settings.policy(*key), alpha / stats::real(tallies.size()));
        }
        rows.push_back(row);
    }
    return rows;
}

} // namespace

Comparison judge_pairs(Key key, const PairedValues& pairs, const config::Policy& policy, double alpha) {
    std::vector<double> values;
    for (const auto& pair : pairs) {
        values.insert(values.end(), pair.begin(), pair.end());
    }
    const analysis::Scale scale(values, policy.better);
    std::vector<double> bases;
    std::vector<double> differences;
    for (const auto& [base, next] : pairs) {
        bases.push_back(scale.to(base));
        differences.push_back(scale.to(next) - bases.back());
    }
    const auto interval = stats::anytime_interval(differences, alpha);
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
    } else if (size + interval.margin <= least) {
        row.verdict = Verdict::unchanged;
    } else {
        const double needed =
            stats::trials_to_detect(std::max({size, least - size, 1e-4}), std::sqrt(stats::variance(differences)));
        row.runs_needed = std::max(pairs.size() + 2, static_cast<std::size_t>(std::min(needed, 1e6)));
    }
    return row;
}

ComparisonReport compare_revisions(Lab& lab, const config::Settings& settings, std::size_t max_runs, double alpha) {
    const auto& config = lab.config();
    Sides sides{Revision{{"", config.start}}, Revision{{"", config.end}}};
    for (const auto& [name, other] : config.recipe.repositories) {
        sides[0][name] = other.start;
        sides[1][name] = other.end;
    }
    ComparisonReport report{config.start.substr(0, 12), config.end.substr(0, 12)};
    for (;;) {
        report.rows = judge_all(lab, settings, alpha);
        const auto open =
            static_cast<std::size_t>(std::ranges::count(report.rows, Verdict::inconclusive, &Comparison::verdict));
        const auto runs = lab.journal().runs().size();
        if ((open == 0 && runs >= 4) || runs + 2 > max_runs) {
            break;
        }
        const auto progress =
            fmt::format("pair {}: {} undecided", runs / 2 + 1, runs == 0 ? "all" : text::count(open, "benchmark"));
        (console::errors_go_to_terminal() ? console::status : console::note)(progress);
        // A hash is a coin that falls the same way after a restart.
        const std::size_t first = text::digest(config.start + config.end + std::to_string(runs))[0] < '8' ? 0 : 1;
        lab.measure(config.recipe.keep_builds ? Round{{sides[first], sides[1 - first]}}
                                              : Round{{sides[first]}, {sides[1 - first]}});
        lab.require(sides[0], "the base");
        lab.require(sides[1], "the new revision");
    }
    report.notes = {
        fmt::format("{} in random order. The intervals hold together {:g} times in 100, however early the runs stop.",
                    text::count(lab.journal().runs().size(), "interleaved run"), 100 * (1 - alpha))};
    analysis::conclude(report);
    return report;
}

} // namespace regress::bisect
