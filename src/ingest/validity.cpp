#include "ingest/validity.h"

#include "model/condense.h"
#include "support/numbers.h"
#include "support/quantile.h"
#include "support/text.h"

#include <algorithm>
#include <set>
#include <span>
#include <unordered_map>

namespace regress::ingest {
namespace {

// A load test always loses the odd request. Up to this share, that moves no figure by more than the smallest effect.
constexpr double tolerated_failures = 0.01;

/// What the harness said of one benchmark at one time.
using Row = std::vector<Measurement*>;

Sort sort_of(const Measurement& measurement) {
    return measurement.key->meaning.sort;
}

Standing standing_of(const Measurement* one) {
    return one->key->meaning.standing;
}

bool has_speed(const Measurement* one) {
    return one->status == Status::ok && is_of_speed(sort_of(*one));
}

bool took_time(const Measurement* one) {
    return has_speed(one) && one->value > 0 && one->key->meaning.range == Range::positive;
}

void discount(Measurement& measurement, Status status, Flaw flaw) {
    measurement = {.key = measurement.key, .status = status, .flaw = flaw, .details = measurement.details};
}

bool reaches_zero(const Measurement& measurement) {
    return measurement.status == Status::ok &&
           (measurement.value <= 0 ||
            std::ranges::any_of(measurement.trials, [](const Trial& trial) { return trial.centre <= 0; }));
}

/// Drops the trials that cannot be, and says whether a figure is left.
bool keep_possible(Measurement& measurement) {
    const auto range = measurement.key->meaning.range;
    const auto is_possible = [&](double value) {
        return value > 0 || range == Range::any || (range == Range::unknown && value != -1) ||
               (value == 0 && (range == Range::not_negative || range == Range::share || range == Range::percent));
    };
    std::erase_if(measurement.trials, [&](const Trial& trial) { return !is_possible(trial.centre); });
    if (!is_possible(measurement.value) && !measurement.trials.empty()) {
        measurement.value = median(trial_centres(measurement));
    }
    return is_possible(measurement.value);
}

/// Times beside a rate of 0 are those of giving up, unless another rate shows that work was done.
void discount_if_idle(const Row& row) {
    if (std::ranges::any_of(
            row, [](const Measurement* one) { return took_time(one) && better_of(*one->key) == Better::higher; })) {
        return;
    }
    for (auto* one : row) {
        if (has_speed(one)) {
            discount(*one, Status::failed, Flaw::idle);
        }
    }
}

/// A side figure may be 0 because it was not taken, as the time between the tokens of one-token answers is, and the
/// rate of bytes for an input of none. That is a gap. If the work itself took no time or got nothing done, it failed.
void discount_impossible(const Row& row) {
    Row impossible;
    std::ranges::copy_if(row, std::back_inserter(impossible),
                         [](Measurement* one) { return reaches_zero(*one) && !keep_possible(*one); });
    const auto is_the_time = [](const Measurement* one) {
        return standing_of(one) != Standing::side && better_of(*one->key) == Better::lower;
    };
    bool got_nothing_done = false;
    for (auto* one : impossible) {
        const bool is_rate = better_of(*one->key) == Better::higher;
        const bool is_of_work = is_rate && standing_of(one) != Standing::side;
        const bool is_side_figure =
            !is_of_speed(sort_of(*one)) || (one->value == 0 && !is_the_time(one) && !is_of_work &&
                                            std::ranges::any_of(row, [&](const Measurement* other) {
                                                return took_time(other) && (!is_rate || is_the_time(other));
                                            }));
        got_nothing_done |= is_of_work && !is_side_figure;
        discount(*one, is_side_figure ? Status::skipped : Status::failed,
                 is_side_figure ? Flaw::not_sampled : Flaw::impossible);
    }
    if (got_nothing_done) {
        discount_if_idle(row);
    }
    if (std::ranges::any_of(impossible, [](const Measurement* one) { return standing_of(one) == Standing::vital; })) {
        std::ranges::for_each(row, [](Measurement* one) { discount(*one, Status::failed, Flaw::impossible); });
    }
}

bool counts_requests(std::string_view name) {
    name.remove_prefix(name.starts_with(scope_prefix) ? scope_prefix.size() : 0);
    return text::is_one_of(text::join(text::tokens(name), "_"),
                           {"requests", "num_requests", "total_requests", "num_prompts"});
}

/// The share of requests that a figure says failed. A count is of all of them, unless the row says how many were sent.
double failed_share(const Measurement& figure, const Row& row) {
    const auto& key = *figure.key;
    if (sort_of(figure) == Sort::check) {
        return key.meaning.range == Range::share ? 1 - figure.value : 0;
    }
    if (key.meaning.range == Range::percent) {
        return figure.value / 100;
    }
    if (key.meaning.range == Range::share) {
        return figure.value;
    }
    double sent = 1;
    for (const auto& [setting, value] : key.dimensions) {
        sent = counts_requests(setting) ? parse_number(value).value_or(1) : sent;
    }
    for (const auto* other : row) {
        sent = counts_requests(has_plain_metric(*other->key) ? other->key->benchmark : other->key->metric)
                   ? other->value
                   : sent;
    }
    return figure.value / std::max(1.0, sent);
}

bool tells_of_failures(const Measurement& one) {
    return one.status == Status::ok && (sort_of(one) == Sort::failures || sort_of(one) == Sort::check);
}

/// `is_own` picks the figures that speak for the whole row.
void discount_failed_requests(const Row& row, bool (*is_own)(const SeriesKey&)) {
    if (std::ranges::none_of(row, [&](const Measurement* one) {
            return tells_of_failures(*one) && is_own(*one->key) && failed_share(*one, row) > tolerated_failures;
        })) {
        return;
    }
    for (auto* one : row) {
        if (is_of_speed(sort_of(*one)) && (one->status == Status::ok || one->flaw != Flaw::none)) {
            discount(*one, Status::failed, Flaw::requests_failed);
        }
    }
}

/// A row has one figure of each series, so a series that comes again starts a repeat. Without `by_benchmark`, it is a
/// row of a table whose columns are benchmarks.
std::vector<Row> rows_of(std::span<Measurement> measurements, bool by_benchmark) {
    std::vector<Row> rows;
    std::unordered_map<Key, std::size_t> repeats;
    std::map<std::tuple<std::string_view, const Labels&, std::size_t>, std::size_t> places;
    for (auto& one : measurements) {
        const auto [place, is_new] = places.try_emplace(
            {by_benchmark ? std::string_view(one.key->benchmark) : "", one.key->dimensions, repeats[one.key]++},
            rows.size());
        (is_new ? rows.emplace_back() : rows[place->second]).push_back(&one);
    }
    return rows;
}

/// The number of settings in which a check and a speed differ, if they are of one model. A check has a batch size and
/// flags of its own.
std::optional<std::size_t> distance_between(const SeriesKey& check, const SeriesKey& speed) {
    std::vector<std::pair<std::string, std::string>> odd;
    std::ranges::set_symmetric_difference(check.dimensions, speed.dimensions, std::back_inserter(odd));
    const bool is_one_model = std::ranges::all_of(odd, [](const auto& entry) {
        return entry.first == "batch_size" || (entry.first.starts_with(scope_prefix) && entry.first != "scope:variant");
    });
    return is_one_model ? std::optional(odd.size()) : std::nullopt;
}

} // namespace

void discount_broken_rows(std::vector<Measurement>& rows) {
    if (std::ranges::none_of(rows, tells_of_failures) && std::ranges::none_of(rows, reaches_zero)) {
        return;
    }
    for (const auto& row : rows_of(rows, true)) {
        discount_impossible(row);
        discount_failed_requests(row, [](const SeriesKey& /*key*/) { return true; });
    }
    for (const auto& row : rows_of(rows, false)) {
        if (std::ranges::any_of(row, [](const Measurement* one) {
                return one->flaw == Flaw::impossible && standing_of(one) == Standing::row_rate;
            })) {
            discount_if_idle(row);
        }
        discount_failed_requests(row, has_plain_metric);
    }
}

void discount_inaccurate(std::vector<Measurement>& measurements) {
    const auto is_check = [](const Measurement& one) { return sort_of(one) == Sort::check; };
    if (std::ranges::none_of(measurements,
                             [&](const Measurement& one) { return one.status == Status::failed && is_check(one); })) {
        return;
    }
    std::multimap<std::string_view, const Measurement*> checks;
    for (const auto& one : measurements) {
        if (is_check(one)) {
            checks.emplace(one.key->benchmark, &one);
        }
    }
    for (auto& one : measurements) {
        std::set<std::pair<std::size_t, bool>> nearest; // whether each has failed
        for (auto [at, end] = checks.equal_range(one.key->benchmark); at != end && has_speed(&one); ++at) {
            if (const auto distance = distance_between(*at->second->key, *one.key)) {
                nearest.emplace(*distance, at->second->status == Status::failed);
            }
        }
        if (!nearest.empty() && nearest.begin()->second) {
            discount(one, Status::failed, Flaw::inaccurate);
        }
    }
}

void discount_mostly_failed(std::vector<Measurement>& measurements) {
    for (auto& measurement : measurements) {
        if (measurement.flaw == Flaw::most_failed) {
            discount(measurement, Status::failed, Flaw::most_failed);
        }
    }
}

} // namespace regress::ingest
