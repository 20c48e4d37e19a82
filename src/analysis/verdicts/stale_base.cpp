#include "analysis/verdicts/stale_base.h"

#include "analysis/verdicts/verdict.h"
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

/// Holds a row's move against a later result of the base's branch, which has the commits that the base lacks.
void add_later_run(Comparison& row, double later, const config::Policy& policy) {
    const auto beyond = move_between(later, row.move.after, policy.better);
    const double gap = std::abs(distance(later, row.move.after));
    const bool is_apart = gap >= std::max(noise_between_runs(row.move), std::log1p(policy.min_effect));
    if (row.shown == Shown::same) {
        // A gain among those commits would hide a loss of the same size. But it may have come after them.
        if (is_apart && beyond.worse && gap > small_move) {
            row.add(Concern::main_gained, {beyond.change.value_or(0)});
        }
    } else if (const double share = share_kept(row.move, later); share >= 1 || (share > 0.5 && !is_apart)) {
        row.add(Concern::main_moved_too);
    } else if (beyond.change) {
        row.add(Concern::against_later_run, {*beyond.change});
    }
}

} // namespace

void add_unmeasured(const Unmeasured& unmeasured, ComparisonReport& report, const config::Settings& settings) {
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
        const bool is_called = row.shown == Shown::worse || row.shown == Shown::better;
        if (row.shown == Shown::broken && status != Status::ok && status != Status::skipped) {
            row.add(Concern::main_fails_too);
        } else if (row.shown == Shown::gone && status == Status::skipped && !later.empty()) {
            row.add(Concern::main_moved_too);
        } else if (status == Status::ok && row.has_both() && (row.shown != Shown::unclear || row.loss() > small_move)) {
            add_later_run(row, own->second.value, settings.policy(*row.key));
        } else if (is_called && unmeasured.commits > few) {
            row.add(Concern::stale_base);
        }
    }
    report.notes.insert(
        report.notes.begin(),
        fmt::format("The base is {} behind the point where this branch began. {}",
                    text::count(unmeasured.commits, "commit"),
                    later.empty() ? "No run has measured what came between, and any change may be from there. To tell, "
                                    "measure the merge base with `regress run`, or use `regress ab`."
                                  : "A change that the next stored run shows too is not held against the branch."));
}

} // namespace regress::analysis
