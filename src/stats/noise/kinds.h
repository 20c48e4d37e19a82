#pragma once

#include "stats/noise/machine.h"

#include <optional>

/// A pool of runners has several kinds of machine, and each moves every benchmark by its own amount.
///
/// Model: a mixture. A run is of one kind, which adds its offset to each benchmark. Kinds are learnt by splitting a
/// kind's recent runs in two wherever that explains a good share of the suite. The two halves must take turns,
/// which a commit's before and after do not.
namespace regress::stats {

// Another model of CPU moves benchmarks by at least this much. Smaller patterns come from commits and the weather.
constexpr double least_kind_offset = 0.01;

// Enough benchmarks to tell kinds apart, and the recent runs among which they are looked for.
constexpr std::size_t kind_sample = 48;
constexpr std::size_t kind_memory = 64;

/// How well a kind explains a run, as a log likelihood. `readings` have the kind's offsets taken out, and `effect` is
/// fitted to them. A few benchmarks may have changed, and count for little.
[[nodiscard]] double kind_likelihood(std::span<const MachineReading> readings, const MachineEffect& effect);

/// Recent runs of one kind, oldest first: each benchmark's distance from its level, in units of its noise. NaN
/// where it has no result.
using Deviations = std::vector<std::vector<double>>;

struct Split {
    std::vector<bool> is_other;     ///< for each run
    std::vector<double> inflations; ///< how noisy each run is, once its own kind is allowed for
};

/// Which runs are of another kind, if some are; the fewer of the two. `scales` are the benchmarks' noise. `hints` are
/// divisions worth trying, such as by the recorded model of CPU. The newest `seeds` runs are also tried, each with the
/// runs that resemble it.
[[nodiscard]] std::optional<Split> split_kind(const Deviations& runs, std::span<const double> scales,
                                              std::span<const std::vector<bool>> hints, std::size_t seeds);

/// Whether some of the runs are of another kind, by a quick try with the run that is least like the rest.
[[nodiscard]] bool takes_turns_plainly(const Deviations& runs, std::span<const double> scales);

} // namespace regress::stats
