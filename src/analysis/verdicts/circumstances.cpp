#include "analysis/verdicts/circumstances.h"

#include "analysis/verdicts/ratios.h"
#include "analysis/verdicts/verdict.h"
#include "model/condense.h"
#include "model/episode.h"
#include "model/names.h"
#include "model/repeats.h"
#include "support/quantile.h"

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
        if (!row.has_both()) {
            continue;
        }
        const auto [before, after] = sides.at(row.key);
        if (before->flaw == Flaw::unnumbered && after->flaw == Flaw::unnumbered) {
            readings[row.key] = read_row_by_row(*before, *after, settings.policy(*row.key).better);
        }
    }
    return readings;
}

/// A series' rows may be different benchmarks, so that their median cannot speak for them.
void add_unlike_repeats(std::span<Comparison> rows, const BothSides& sides, const config::Settings& settings) {
    auto readings = read_rows(rows, sides, settings);
    double spikes = 0;
    std::ranges::for_each(readings, [&](const auto& entry) { spikes = std::max(spikes, entry.second.spike); });
    for (auto& row : rows) {
        if (!row.has_both()) {
            continue;
        }
        const auto [before, after] = sides.at(row.key);
        if (before->flaw == Flaw::none && after->flaw == Flaw::none) {
            continue;
        }
        const auto policy = settings.policy(*row.key);
        const auto& reading = readings[row.key];
        if (policy.repeats || policy.direction == config::Direction::neither) {
            continue;
        }
        if (before->flaw == Flaw::pooled || after->flaw == Flaw::pooled) {
            row.add(Concern::pooled);
        } else if (row.shown != Shown::worse && reading.shows_regression(spikes) &&
                   reading.loss >= std::log1p(policy.min_effect)) {
            row.add(Concern::one_row_worse, {static_cast<double>(reading.row + 1), std::expm1(reading.loss)});
        }
    }
}

/// A job that a farm loses now and then is no verdict on the code.
void add_failed_repeats(Comparison& row, Flaw before, Flaw after) {
    const bool is_new = before != Flaw::some_failed && before != Flaw::most_failed;
    if (after == Flaw::most_failed) {
        row.add(is_new ? Concern::most_repeats_failed : Concern::most_repeats_failed_before);
    } else if (after == Flaw::some_failed) {
        row.add(Concern::some_repeats_failed);
    }
}

void add_reference(Comparison& row, const BothSides& sides) {
    if (std::ranges::any_of(terms_of(*row.key), [&](const Term& term) {
            const auto move = move_of(sides, term.key);
            return move && is_from_reference(row.move, term, *move);
        })) {
        row.add(Concern::reference_moved);
    }
}

/// A processor that gets more done is busier.
void add_work_behind_load(Comparison& row, const Run& next, const BothSides& sides) {
    for (const auto& one : next.measurements) {
        const auto& rate = *one.key;
        const bool is_own = rate.benchmark == row.key->benchmark && rate.dimensions == row.key->dimensions;
        if (const auto move = is_own && rate.unit.ends_with("/s") ? move_of(sides, &rate) : std::nullopt;
            move && !move->worse && size_of(*move) > size_of(row.move) / 2) {
            row.add(Concern::rose_with_rate, rate.metric);
            return;
        }
    }
}

/// A server whose answers end early finishes more requests, and each of them sooner.
void add_other_lengths(std::span<Comparison> rows, const Run& next, const BothSides& sides,
                       const config::Settings& settings) {
    std::map<std::string, Caveat> changed;
    for (const auto& one : next.measurements) {
        const bool is_length = one.key->meaning.sort == Sort::work && one.key->unit == "tokens";
        if (const auto move = is_length ? move_of(sides, one.key) : std::nullopt; move && size_of(*move) > small_move) {
            changed[benchmark_of(*one.key)] = {Concern::other_length, one.key->metric, {move->change.value_or(0)}};
        }
    }
    for (auto& row : changed.empty() ? rows.first(0) : rows) {
        const auto own = changed.find(benchmark_of(*row.key));
        if (own != changed.end() && is_of_speed(row.key->meaning.sort) && !settings.policy(*row.key).repeats) {
            row.caveats.push_back(own->second);
        }
    }
}

/// A crash is named after its job or its file, which no filter for benchmarks fits.
bool is_of_no_benchmark(const SeriesKey& key) {
    return key.unit.empty() && (key.metric == "job" || key.metric == "file");
}

} // namespace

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
        Comparison row{{.key = key, .base = value_of(before), .next = value_of(after)}};
        if ((row.base.has_value() == row.next.has_value() && !has_failed(after)) ||
            (is_of_no_benchmark(*key) ? unfiltered : settings).policy(*key).ignore) {
            continue;
        }
        row.shown = has_failed(after) ? Shown::broken : (row.next ? Shown::fresh : Shown::gone);
        const bool failed_before = before == nullptr ? failed.contains(benchmark_of(*key)) : has_failed(before);
        if (const auto cause = row.next ? "" : cause_of(after); !cause.empty()) {
            row.add(Concern::failure_cause, cause);
        }
        if (row.next && (before != nullptr || failed_before)) {
            row.add(Concern::had_no_result);
        }
        if (failed_before) {
            row.add(!row.next && key->metric == "job" && has_lost_results ? Concern::crashes_earlier
                                                                          : Concern::failed_before);
        } else if (row.shown == Shown::gone && after == nullptr && settings.is_partial) {
            row.add(Concern::not_asked_for);
        } else if (row.shown == Shown::gone && after != nullptr && key->meaning.sort == Sort::load) {
            row.add(Concern::load_not_sampled);
        }
        rows.push_back(std::move(row));
    }
    return rows;
}

void add_circumstances(std::span<Comparison> rows, const Run& base, const Run& next, const config::Settings& settings) {
    const auto sides = by_key(base, next);
    for (auto& row : rows) {
        if (!row.has_both()) {
            continue;
        }
        // Nobody asks why a figure moved that is within its noise, and small.
        if (row.shown == Shown::worse || row.shown == Shown::better || row.loss() > small_move) {
            add_reference(row, sides);
            if (row.move.worse && row.key->meaning.sort == Sort::load) {
                add_work_behind_load(row, next, sides);
            }
        }
        add_failed_repeats(row, sides.at(row.key)[0]->flaw, sides.at(row.key)[1]->flaw);
    }
    add_unlike_repeats(rows, sides, settings);
    add_other_lengths(rows, next, sides, settings);
}

} // namespace regress::analysis
