#pragma once

#include "model/profile.h"
#include "support/error.h"

#include <functional>
#include <span>

namespace regress::ingest {

/// Sums and squares of costs below this stay finite.
constexpr double largest_cost = 1e30;

[[nodiscard]] Profile read_callgrind(std::string_view text);
[[nodiscard]] Profile read_pprof(std::string_view bytes);
[[nodiscard]] Profile read_pstats(std::string_view bytes);

/// Nsight Systems' `cuda_gpu_kern_sum` as CSV. Nothing if the text has no such table.
[[nodiscard]] std::optional<Profile> read_kernel_summary(std::string_view text);

/// Nsight Compute's CSV, of either page. Nothing if the text has no such table.
[[nodiscard]] std::optional<Profile> read_kernel_launches(std::string_view text);

/// Whether a kernel computes, or is one of a library that sends data between devices.
[[nodiscard]] Activity activity_of_kernel(std::string_view name);

/// Fills a buffer with the next bytes, and says how many; 0 at the end.
using ByteSource = std::function<std::size_t(std::span<char> buffer)>;

/// Chrome's trace events, as `torch.profiler` writes them.
[[nodiscard]] Profile read_trace(const ByteSource& source);

/// For a profiler that keeps callers, and no stacks.
struct CallGraph {
    std::map<std::string, double> own;
    std::map<std::string, std::map<std::string, double>> callers; ///< with each one's weight

    /// Shares each function's cost among its callers, and continues each stack by the heaviest caller.
    [[nodiscard]] Costs stacks() const;
};

} // namespace regress::ingest
