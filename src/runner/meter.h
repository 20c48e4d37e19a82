#pragma once

#include "support/files.h"

#include <optional>
#include <vector>

/// Measures a command from a small process of its own, `regress meter`, so that the same works on a cluster's node, and
/// none of this program's memory is counted as the command's.
namespace regress::runner {

enum class Counter { none, hardware, valgrind };

struct MeterOptions {
    std::string script;
    fs::path out;
    std::optional<std::size_t> core; ///< to pin the command to
    std::size_t layout = 0;          ///< commands with the same number get the same addresses; 0 for random ones
    Counter counter = Counter::none;
    bool counts_only = false; ///< Valgrind spoils every other figure, so otherwise the command runs twice
    fs::path profile;         ///< a folder in which to keep Valgrind's counts for each stack
};

/// The command's children are included in each.
struct Usage {
    double wall = 0;
    double cpu = 0;
    double peak_memory = 0; ///< of its largest process
    double instructions = 0;
    double idle = 0; ///< the share of the time for which its core had nothing to do; 0 unless it was pinned
    bool is_count_estimated = false; ///< the hardware counted for only a part of the run
    bool has_own_addresses = false;  ///< the system refused the layout that was asked for
};

/// The hardware's counter if the kernel offers it, else Valgrind. Throws, naming the package, if there is neither.
[[nodiscard]] Counter available_counter();

/// Whether a program is on the `PATH`.
[[nodiscard]] bool is_installed(const std::string& program);

/// The shell command that runs `meter` with these options.
[[nodiscard]] std::string metered(const MeterOptions& options);

/// Runs the script, writes its usage, and gives its exit code.
[[nodiscard]] int meter(const MeterOptions& options);

[[nodiscard]] std::optional<Usage> read_usage(const fs::path& file);

} // namespace regress::runner
