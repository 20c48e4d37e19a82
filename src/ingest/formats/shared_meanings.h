#pragma once

#include "model/guess.h"

/// Meanings that the readers of several harnesses declare.
namespace regress::ingest::declared {

/// Bytes that may be none, or fewer than before: those allocated by an operation, or the size of an object.
constexpr Meaning bytes{Sort::size, Better::lower, Range::unknown};

/// Instructions or cycles as a processor counts them. They vary between runs, and are 0 where it has no counters.
constexpr Meaning processor_work{Sort::other, Better::lower, Range::sampled};

/// For the one figure of a benchmark, whose metric is named after its unit. Of another unit than these, the harness
/// knows no more than its spelling.
[[nodiscard]] inline Meaning by_unit(const Unit& unit) {
    if (unit.name == "s" && unit.better == Better::lower) {
        return meanings::duration;
    }
    if (unit.name == "B" && unit.better == Better::lower) {
        return bytes;
    }
    return guess_meaning(metric_for(unit), unit);
}

} // namespace regress::ingest::declared
