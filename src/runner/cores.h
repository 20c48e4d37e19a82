#pragma once

#include "support/files.h"

#include <optional>
#include <set>
#include <span>
#include <vector>

/// The processor's cores and their counters. A hybrid processor has fast and slow cores, each kind with counters of
/// its own. `system` is `/sys`, or a test's copy of it.
namespace regress::runner {

[[nodiscard]] std::set<std::size_t> allowed_cores();

/// The last of the fastest kind among `allowed`. The system's own work tends to go to the first.
[[nodiscard]] std::size_t quiet_core(const std::set<std::size_t>& allowed, const fs::path& system = "/sys");

/// The kernel's number for each kind of core's counters; a single 0, for its default, if all cores are alike.
[[nodiscard]] std::vector<std::uint64_t> counter_kinds(const fs::path& system = "/sys");

/// What the kernel reads out: a count, and the nanoseconds for which it was wanted and for which it was made.
struct CounterReading {
    std::uint64_t count = 0;
    std::uint64_t enabled = 0;
    std::uint64_t running = 0;
};

struct Count {
    double instructions = 0;
    bool is_estimate = false; ///< the counters were shared with another program, and the count is scaled up
};

/// The count over all kinds of core. It is 0 if no counter ever ran.
[[nodiscard]] Count total_of(std::span<const CounterReading> readings);

/// Counts the user-space instructions of the children that this process starts from now on.
class InstructionCounter {
public:
    InstructionCounter();

    /// False unless every kind of core is counted.
    [[nodiscard]] bool works() const;
    [[nodiscard]] Count read() const;

private:
    std::vector<FileDescriptor> counters_;
};

} // namespace regress::runner
