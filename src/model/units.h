#pragma once

#include "model/key.h"

#include <string_view>

namespace regress {

/// How to turn a harness's figure into seconds, bytes or a rate per second, and which way is better.
struct Unit {
    std::string name;
    double factor = 1;
    Better better = Better::lower;
    bool better_guessed = false;
    bool known = true; ///< whether the spelling was understood
};

/// Reads spellings such as `ns/op`, `µs`, `MiB`, `MB/s` and `ops/ms`. Where the unit does not give the direction,
/// the words of `metric` may; otherwise lower is guessed.
[[nodiscard]] Unit parse_unit(std::string_view spelling, std::string_view metric = {});

/// A name with its unit taken off the end: `latency (ms)`, `size [kB]`, `load_time_ms`, `tokens_per_sec`. The
/// last two forms keep their whole name.
struct NamedUnit {
    std::string name;
    Unit unit;
};
[[nodiscard]] NamedUnit unit_in_name(std::string_view name);

/// `time`, `throughput`, `size` or `value`: what to call a metric that has only a unit.
[[nodiscard]] std::string metric_for(const Unit& unit);

} // namespace regress
