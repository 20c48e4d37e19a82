#include "analysis/verdicts.h"

#include "analysis/ratios.h"
#include "model/condense.h"
#include "model/episode.h"
#include "model/meaning.h"
#include "model/names.h"
#include "stats/robust.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

namespace regress::analysis {
namespace {

bool has_failed(const Measurement* side) {
    return side != nullptr && (side->status == Status::failed || side->status == Status::timeout);
}

std::optional<double> value_of(const Measurement* side) {
    return side != nullptr && side->status == Status::ok ? std::optional(median(trial_centres(*side))) : std::nullopt;
}

/// A failure has no figures, so it may not name the metrics that the benchmark has when it works.
std::string benchmark_of(SeriesKey key) {
    key.metric = key.unit = "";
    return identity(without_scope(std::move(key)));
}

std::set<std::string> wholly_failed(const Run& run) {
    std::set<std::string> failed;
    for (const auto& one : run.measurements) {
        if (has_failed(&one)) {
            failed.insert(benchmark_of(*one.key));
        }
    }
    for (const auto& one : run.measurements) {
        if (!failed.empty() && one.status == Status::ok) {
            failed.erase(benchmark_of(*one.key));
        }
    }
    return failed;
}

std::string cause_of(const Measurement* side) {
    return side == nullptr ? "" : (side->status == Status::timeout ? "timed out" : std::string(name(side->flaw)));
}

void discount_ratios(std::vector<Comparison>& rows) {
    for (auto& row : rows) {
        for (const auto* term : row.verdict == Verdict::improved ? measured_terms(*row.key) : std::vector<Key>{}) {
            const auto own = std::ranges::find(rows, term, &Comparison::key);
            if (own != rows.end() && own->base && own->next && is_from_reference(row.move, own->move)) {
                row.verdict = Verdict::inconclusive;
                row.is_judged = false;
                row.note = "its reference got worse, and " + term->metric + " no better";
            }
        }
    }
}

} // namespace

std::vector<Comparison> unpaired_rows(const Run& base, const Run& next, const config::Settings& settings) {
    std::unordered_map<Key, std::array<const Measurement*, 2>> sides;
    std::ranges::for_each(base.measurements, [&](const Measurement& one) { sides[one.key][0] = &one; });
    std::ranges::for_each(next.measurements, [&](const Measurement& one) { sides[one.key][1] = &one; });
    const auto failed = wholly_failed(base);
    std::vector<Comparison> rows;
    for (const auto& [key, both] : sides) {
        const auto [before, after] = both;
        Comparison row{.key = key, .base = value_of(before), .next = value_of(after)};
        if ((row.base.has_value() == row.next.has_value() && !has_failed(after)) || settings.policy(*key).ignore) {
            continue;
        }
        row.failed_before = before == nullptr ? failed.contains(benchmark_of(*key)) : has_failed(before);
        row.verdict = has_failed(after) ? Verdict::failed : (row.next ? Verdict::added : Verdict::removed);
        row.note = row.next ? (before != nullptr || row.failed_before ? "had no result before" : "") : cause_of(after);
        if (row.failed_before && !row.next) {
            row.note += row.note.empty() ? "as before" : ", as before";
        }
        rows.push_back(std::move(row));
    }
    return rows;
}

void apply_policy(Comparison& row, const config::Policy& policy) {
    const auto& move = row.move;
    const bool is_called = row.verdict == Verdict::regressed || row.verdict == Verdict::improved;
    const auto leave = [&](const char* why) {
        row.verdict = Verdict::inconclusive;
        row.is_judged = false;
        row.runs_needed.reset();
        row.note = why;
    };
    if (policy.direction == config::Direction::neither && row.verdict != Verdict::unchanged) {
        leave("follows the speed, so it is not judged");
    } else if (is_called && !policy.reports(move.after - move.before)) {
        leave("moved in a direction that the settings ignore");
    } else if (sort_of(*row.key) == Sort::failures && move.before > 0 && move.after > 0 &&
               row.verdict != Verdict::unchanged) {
        leave("there were failures on both sides");
    }
    const auto is_past = [&](double value) { return move_between(*policy.budget, value, policy.better).worse; };
    if (policy.budget && is_past(move.after)) {
        row.verdict = is_past(move.before) ? row.verdict : Verdict::regressed;
        row.is_judged |= row.verdict == Verdict::regressed;
        row.note = "past its budget";
    }
}

void conclude(ComparisonReport& report) {
    discount_ratios(report.rows);
    const auto harm = [](const Comparison& row) {
        const double size =
            row.move.change ? std::abs(std::log1p(*row.move.change)) : std::numeric_limits<double>::infinity();
        return row.move.worse ? size : -size;
    };
    std::ranges::sort(report.rows, key_less, &Comparison::key);
    std::ranges::stable_sort(report.rows, {}, [&](const Comparison& row) {
        return std::tuple(row.verdict, row.failed_before, row.verdict == Verdict::improved ? harm(row) : -harm(row));
    });
    std::vector<double> logs;
    for (const auto& row : report.rows) {
        if (row.base > 0 && row.next > 0 && row.is_judged) {
            logs.push_back(harm(row));
        }
    }
    report.geometric_mean = logs.empty() ? std::nullopt : std::optional(std::expm1(stats::mean(logs)));
}

} // namespace regress::analysis
