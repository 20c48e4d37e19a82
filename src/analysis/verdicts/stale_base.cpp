#include "analysis/verdicts/stale_base.h"

#include "analysis/verdicts/compare.h"
#include "analysis/verdicts/verdicts.h"
#include "model/episode.h"
#include "support/text.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <unordered_map>

namespace regress::analysis {
namespace {

/// How far apart noise may put the branch's result and one later run of the base's branch.
double noise_between_runs(const Move& move) {
    // The move's interval is of one run against a level. Two single runs differ by up to the root of 2 times as much.
    return move.change && move.interval
               ? std::numbers::sqrt2 * std::abs(distance(1 + *move.change, 1 + (*move.interval)[1]))
               : 0;
}

/// Holds a row's verdict against a later result of the base's branch, which has the commits that the base lacks.
void weigh_later(Comparison& row, double later, const config::Policy& policy) {
    const auto beyond = move_between(later, row.move.after, policy.better);
    const double gap = std::abs(distance(later, row.move.after));
    const bool is_apart = gap >= std::max(noise_between_runs(row.move), std::log1p(policy.min_effect));
    const auto note =
        beyond.change ? fmt::format("{:+.1f}% against the next run of the base's branch", 100 * *beyond.change) : "";
    if (row.verdict == Verdict::unchanged) {
        // A gain among those commits would hide a loss of the same size. But it may have come after them.
        if (is_apart && beyond.worse && gap > small_move) {
            leave_unjudged(row, note);
        }
    } else if (const double share = share_kept(row.move, later); share >= 1 || (share > 0.5 && !is_apart)) {
        row.verdict = Verdict::inconclusive;
        row.note = "the base's branch moved so too, in its next run";
    } else if (row.note.empty()) {
        row.note = note;
    }
}

} // namespace

void allow_for(const Unmeasured& unmeasured, ComparisonReport& report, const config::Settings& settings) {
    // Beyond a handful, they outnumber most branches' own commits, and are the likelier cause.
    constexpr std::size_t few = 5;
    if (unmeasured.commits == 0) {
        if (!unmeasured.since_base) {
            report.notes.emplace_back("The base is the newest stored run. To know how far it is behind the branch, run "
                                      "this in a full clone, or pass --repo.");
        } else if (unmeasured.since_base > few) {
            report.notes.push_back(
                fmt::format("The base is {} commits behind these results, and a change may be from any of them.",
                            *unmeasured.since_base));
        }
        return;
    }
    std::unordered_map<Key, Point> later;
    for (const auto& [key, point] : unmeasured.later) {
        later[key] = point;
    }
    for (auto& row : report.rows) {
        const auto own = later.find(row.key);
        const auto status = own == later.end() ? Status::skipped : own->second.status;
        const bool is_called = row.verdict == Verdict::regressed || row.verdict == Verdict::improved;
        if (row.verdict == Verdict::failed && status != Status::ok && status != Status::skipped) {
            row.failed_before = true;
            row.note = "the base's branch fails too, in its next run";
        } else if (status == Status::ok && (is_called || row.verdict == Verdict::unchanged)) {
            weigh_later(row, own->second.value, settings.policy(*row.key));
        } else if (is_called && unmeasured.commits > few) {
            row.verdict = Verdict::inconclusive;
            row.note = "it may be from the commits that the base lacks";
        }
    }
    report.notes.insert(
        report.notes.begin(),
        fmt::format("The base is {} behind the point where this branch began. {}",
                    text::count(unmeasured.commits, "commit"),
                    later.empty() ? "No run has measured what came between, and any change may be from there. To tell, "
                                    "measure the merge base with `regress run`, or use `regress ab`."
                                  : "A change that the next stored run shows too is not held against the branch."));
    conclude(report);
}

} // namespace regress::analysis
