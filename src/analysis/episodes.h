#pragma once

#include "analysis/machine.h"

namespace regress::analysis {

/// A stretch in which a benchmark that used to be well fails, is missing, or is over its budget. Times are nights.
struct Episode {
    std::size_t benchmark = 0;
    Kind kind = Kind::failure;
    Status status = Status::ok;
    std::size_t last_well = 0;
    std::size_t onset = 0;
    std::optional<std::size_t> fired;
    std::optional<std::size_t> recovered;
    double before = 0;
    double after = 0;
};

/// Every episode that fired, and those still suspected. One fires once it has outlasted what the machine's and
/// the benchmark's earlier lapses make likely; like a step, it is judged only on the nights up to then.
[[nodiscard]] std::vector<Episode> find_episodes(const Machine& machine);

} // namespace regress::analysis
