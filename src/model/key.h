#pragma once

#include "model/meaning.h"

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace regress {

using Labels = std::map<std::string, std::string>;

/// What a measurement is of. Equal keys are one object, so a pointer to one identifies a series.
struct SeriesKey {
    std::string benchmark;
    std::string metric;
    Labels dimensions;             ///< with the scope's entries
    std::string unit;              ///< `s`, `B`, a rate such as `ops/s`, `count`, or whatever the harness said
    Better better = Better::lower; ///< as the results gave it. Judge by `meaning.better`, where that is known.
    bool better_guessed = false;
    Meaning meaning;
    std::size_t serial = 0; ///< for use as an array index only: it depends on the order of reading
};

using Key = const SeriesKey*;

/// The one object with these fields, which lives as long as the program. A history repeats each key hundreds of
/// times, and sharing them is what lets a fleet fit in memory. Safe to call from several threads. A key that states
/// no meaning gets the one that its metric and unit suggest.
[[nodiscard]] Key intern(SeriesKey key);

/// What must be kept beside a key's other fields to bring its meaning back; mostly nothing.
[[nodiscard]] std::string declared_meaning(const SeriesKey& key);

[[nodiscard]] inline Better better_of(const SeriesKey& key) {
    return key.meaning.better.value_or(key.better);
}

/// Whether the metric is named only after its unit, as in a table whose columns are benchmarks.
[[nodiscard]] bool has_plain_metric(const SeriesKey& key);

/// Text that is equal exactly when benchmark, metric, dimensions and unit are.
[[nodiscard]] std::string identity(const SeriesKey& key);

/// A series' *scope* is what else its harness says to tell it from others of its name: its module, cargo target or
/// arguments. It is kept among the dimensions, under this prefix.
constexpr std::string_view scope_prefix = "scope:";
/// Within a scope, this starts what is there only because it told two results of one run apart.
constexpr std::string_view detail_prefix = "detail.";
[[nodiscard]] Labels scope_of(const SeriesKey& key);
[[nodiscard]] bool has_scope(const SeriesKey& key);
[[nodiscard]] SeriesKey without_scope(SeriesKey key);

/// The name that people see: the benchmark, its metric unless that is plain time, and its dimensions. Of the scope, it
/// has only what differs between the series of that name which the program has met.
[[nodiscard]] std::string label(const SeriesKey& key);

/// The same without some dimensions.
[[nodiscard]] std::string label_without(const SeriesKey& key, const Labels& dimensions);

/// The same with a chosen part of the scope, and how one of its entries reads there.
[[nodiscard]] std::string label_with(const SeriesKey& key, const Labels& scope);
[[nodiscard]] std::string scope_entry_text(std::string_view name, const std::string& value);

/// The machine that a series runs on, from those dimensions that stay the same from one boot to the next.
[[nodiscard]] std::string machine_of(const SeriesKey& key);
[[nodiscard]] SeriesKey without_machine(SeriesKey key);

/// The label that a benchmark has on every machine. Some harnesses end a benchmark's path with its machine.
[[nodiscard]] std::string workload_of(const SeriesKey& key);

/// `machine_of` without the version of its system, so that it is still one machine after an upgrade.
[[nodiscard]] std::string hardware_of(const SeriesKey& key);

/// One of several jobs that share a fleet. Every machine belongs to exactly one.
struct Shard {
    std::size_t index = 0;
    std::size_t count = 1;
    [[nodiscard]] bool holds(const SeriesKey& key) const;
};

/// Orders by benchmark, metric, dimensions and unit.
[[nodiscard]] bool key_less(Key left, Key right);

} // namespace regress
