#include "analysis/verdicts/verdicts.h"

#include "analysis/verdicts/ratios.h"
#include "model/condense.h"
#include "model/episode.h"
#include "model/names.h"
#include "model/repeats.h"
#include "stats/robust.h"
#include "support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

namespace regress::analysis {
namespace {

using BothSides = std::unordered_map<Key, std::array<const Measurement*, 2>>;

BothSides by_key(const Run& base, const Run& next) {
    BothSides sides;
    std::ranges::for_each(base.measurements, [&](const Measurement& one) { sides[one.key][0] = &one; });
    std::ranges::for_each(next.measurements, [&](const Measurement& one) { sides[one.key][1] = &one; });
    return sides;
}

bool has_failed(const Measurement* side) {
    return side != nullptr && regress::has_failed(*side);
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

std::optional<Move> move_of(const BothSides& sides, Key key) {
    const auto found = sides.find(key);
    const auto before = found == sides.end() ? std::nullopt : value_of(found->second[0]);
    const auto after = before ? value_of(found->second[1]) : std::nullopt;
    return after ? std::optional(move_between(*before, *after, better_of(*key))) : std::nullopt;
}

/// For the series whose rows were taken for repeats on a guess.
std::unordered_map<Key, RowByRow> read_rows(std::span<const Comparison> rows, const BothSides& sides,
                                            const config::Settings& settings) {
    std::unordered_map<Key, RowByRow> readings;
    for (const auto& row : rows) {
        if (!row.base || !row.next) {
            continue;
        }
        const auto [before, after] = sides.at(row.key);
        if (before->flaw == Flaw::unnumbered && after->flaw == Flaw::unnumbered) {
            readings[row.key] = read_row_by_row(*before, *after, settings.policy(*row.key).better);
        }
    }
    return readings;
}

/// Why a series' rows may be different benchmarks, so that their median cannot speak for them; empty if it can.
std::string doubt_of_repeats(const std::array<const Measurement*, 2>& both, const RowByRow& rows, double spikes,
                             const config::Policy& policy) {
    if (policy.repeats || policy.direction == config::Direction::neither) {
        return {};
    }
    if (both[0]->flaw == Flaw::pooled || both[1]->flaw == Flaw::pooled) {
        return std::string(name(Flaw::pooled));
    }
    if (rows.shows_regression(spikes) && rows.loss >= std::log1p(policy.min_effect)) {
        return fmt::format("row {} of it is {:.0f}% worse, and {}", rows.row + 1, 100 * std::expm1(rows.loss),
                           name(Flaw::unnumbered));
    }
    return {};
}

void weigh_repeats(std::span<Comparison> rows, const BothSides& sides, const config::Settings& settings) {
    auto readings = read_rows(rows, sides, settings);
    double spikes = 0;
    std::ranges::for_each(readings, [&](const auto& entry) { spikes = std::max(spikes, entry.second.spike); });
    for (auto& row : rows) {
        if (!row.base || !row.next) {
            continue;
        }
        const auto& both = sides.at(row.key);
        if (both[0]->flaw == Flaw::none && both[1]->flaw == Flaw::none) {
            continue;
        }
        auto doubt = doubt_of_repeats(both, readings[row.key], spikes, settings.policy(*row.key));
        if (!doubt.empty() && row.verdict != Verdict::regressed) {
            leave_unjudged(row, std::move(doubt), Obstacle::pooled);
        } else if (!doubt.empty() && (both[0]->flaw == Flaw::pooled || both[1]->flaw == Flaw::pooled)) {
            row.note = std::move(doubt);
            row.obstacle = Obstacle::pooled;
        }
    }
}

void weigh_failed_repeats(Comparison& row, Flaw before, Flaw after) {
    if (after == Flaw::some_failed || after == Flaw::most_failed) {
        row.note = name(after);
    }
    // A job that a farm loses now and then is no verdict on the code.
    if (after == Flaw::most_failed && before != Flaw::some_failed && before != Flaw::most_failed) {
        row.verdict = Verdict::failed;
        row.runs_needed.reset();
    }
}

void weigh_ratio(Comparison& row, const BothSides& sides) {
    for (const auto& term : terms_of(*row.key)) {
        if (const auto move = move_of(sides, term.key); move && is_from_reference(row.move, term, *move)) {
            if (row.verdict == Verdict::improved) {
                leave_unjudged(row, "mostly because its reference got worse");
            } else {
                row.note = "mostly because its reference got better";
            }
        }
    }
}

/// A processor that gets more done is busier.
void weigh_load(Comparison& row, const Run& next, const BothSides& sides) {
    for (const auto& one : next.measurements) {
        const auto& rate = *one.key;
        const bool is_own = rate.benchmark == row.key->benchmark && rate.dimensions == row.key->dimensions;
        if (const auto move = is_own && rate.unit.ends_with("/s") ? move_of(sides, &rate) : std::nullopt;
            move && !move->worse &&
            distance(move->before, move->after) > distance(row.move.before, row.move.after) / 2) {
            leave_unjudged(row, "rose with " + rate.metric);
        }
    }
}

/// Failures come in bursts, so a few may rise tenfold by chance, and many threefold.
bool is_outage(const SeriesKey& key, const Move& move) {
    const double many = key.unit == "%" ? 5 : (move.after <= 1 ? 0.05 : 30);
    return move.after >= (move.after >= many ? 3 : 10) * move.before;
}

/// A crash is named after its job or its file, which no filter for benchmarks fits.
bool is_of_no_benchmark(const SeriesKey& key) {
    return key.unit.empty() && (key.metric == "job" || key.metric == "file");
}

} // namespace

void leave_unjudged(Comparison& row, std::string why, Obstacle obstacle) {
    row.verdict = Verdict::inconclusive;
    row.is_judged = false;
    row.obstacle = obstacle;
    row.runs_needed.reset();
    row.note = std::move(why);
}

std::vector<Comparison> unpaired_rows(const Run& base, const Run& next, const config::Settings& settings) {
    const auto sides = by_key(base, next);
    auto unfiltered = settings;
    if (std::ranges::any_of(sides, [&](const auto& entry) {
            return entry.second[1] == nullptr && !settings.policy(*entry.first).ignore;
        })) {
        unfiltered.filters.clear();
    }
    const bool has_lost_results = std::ranges::any_of(sides, [&](const auto& entry) {
        return entry.second[1] == nullptr && entry.second[0]->status == Status::ok &&
               !settings.policy(*entry.first).ignore;
    });
    const auto failed = wholly_failed(base);
    std::vector<Comparison> rows;
    for (const auto& [key, both] : sides) {
        const auto [before, after] = both;
        Comparison row{.key = key, .base = value_of(before), .next = value_of(after)};
        if ((row.base.has_value() == row.next.has_value() && !has_failed(after)) ||
            (is_of_no_benchmark(*key) ? unfiltered : settings).policy(*key).ignore) {
            continue;
        }
        row.failed_before = before == nullptr ? failed.contains(benchmark_of(*key)) : has_failed(before);
        row.verdict = has_failed(after) ? Verdict::failed : (row.next ? Verdict::added : Verdict::removed);
        row.note = row.next ? (before != nullptr || row.failed_before ? "had no result before" : "") : cause_of(after);
        if (row.failed_before && has_failed(after) && key->metric == "job" && has_lost_results) {
            row.failed_before = false;
            row.note = "stops earlier than before";
        } else if (row.failed_before && !row.next) {
            row.note += row.note.empty() ? "as before" : ", as before";
        }
        rows.push_back(std::move(row));
    }
    return rows;
}

void apply_policy(Comparison& row, const config::Policy& policy) {
    const auto& move = row.move;
    const bool is_called = row.verdict == Verdict::regressed || row.verdict == Verdict::improved;
    if (policy.direction == config::Direction::neither && row.verdict != Verdict::unchanged) {
        leave_unjudged(row, "follows the speed or is no cost, so it is not judged");
    } else if (is_called && !policy.reports(move.after - move.before)) {
        leave_unjudged(row, "moved in a direction that the settings ignore");
    } else if (row.key->meaning.sort == Sort::failures && move.before > 0 && move.after > 0 &&
               !is_outage(*row.key, move) && row.verdict != Verdict::unchanged) {
        leave_unjudged(row, "there were failures on both sides");
    } else if (row.verdict == Verdict::improved && policy.better_guessed) {
        leave_unjudged(row, "it fell, and nothing says whether that is better", Obstacle::direction);
    } else if (row.verdict == Verdict::regressed && policy.better_guessed) {
        // Most such figures are times, so a reader is told the likely verdict. It decides no gate.
        row.is_judged = false;
        row.obstacle = Obstacle::direction;
    }
    const auto is_past = [&](double value) { return move_between(*policy.budget, value, policy.better).worse; };
    if (policy.budget && is_past(move.after)) {
        row.verdict = is_past(move.before) ? row.verdict : Verdict::regressed;
        if (row.verdict == Verdict::regressed) {
            row.is_judged = true;
            row.obstacle = Obstacle::none;
        }
        row.note = "past its budget";
    }
}

void weigh_circumstances(std::span<Comparison> rows, const Run& base, const Run& next,
                         const config::Settings& settings) {
    const auto sides = by_key(base, next);
    for (auto& row : rows) {
        if (!row.base || !row.next) {
            continue;
        }
        if (row.verdict == Verdict::regressed || row.verdict == Verdict::improved) {
            weigh_ratio(row, sides);
        }
        if (row.verdict == Verdict::regressed && row.note.empty() && row.key->meaning.sort == Sort::load) {
            weigh_load(row, next, sides);
        }
    }
    weigh_repeats(rows, sides, settings);
    for (auto& row : rows) {
        if (row.base && row.next) {
            weigh_failed_repeats(row, sides.at(row.key)[0]->flaw, sides.at(row.key)[1]->flaw);
        }
    }
}

void conclude(ComparisonReport& report) {
    const auto harm = [](const Comparison& row) {
        const double size =
            row.move.change ? std::abs(std::log1p(*row.move.change)) : std::numeric_limits<double>::infinity();
        return row.move.worse ? size : -size;
    };
    std::ranges::sort(report.rows, key_less, &Comparison::key);
    std::ranges::stable_sort(report.rows, {}, [&](const Comparison& row) {
        return std::tuple(row.verdict, row.failed_before, row.verdict == Verdict::improved ? harm(row) : -harm(row));
    });
    for (auto& row : report.rows) {
        if (row.obstacle == Obstacle::direction && row.verdict == Verdict::regressed && row.note.empty()) {
            row.note = "if lower is better, which nothing says";
        }
    }
    const auto is_told = [](const std::string& note) { return text::contains(note, guessed_direction); };
    if (std::ranges::count(report.rows, Obstacle::direction, &Comparison::obstacle) > 0 &&
        std::ranges::none_of(report.notes, is_told)) {
        report.notes.emplace_back(guessed_direction);
    }
    // Of pairs that were made by value, only the regressions are judged, which would bias the mean.
    const bool is_biased = std::ranges::count(report.rows, Obstacle::namesake, &Comparison::obstacle) > 0;
    std::vector<double> logs;
    for (const auto& row : report.rows) {
        if (row.base > 0 && row.next > 0 && row.is_judged && !is_biased) {
            logs.push_back(harm(row));
        }
    }
    report.geometric_mean = logs.empty() ? std::nullopt : std::optional(std::expm1(stats::mean(logs)));
}

} // namespace regress::analysis
