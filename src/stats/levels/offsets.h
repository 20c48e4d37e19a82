#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace regress::stats {

/// Which of a machine's hosts a run had.
struct Host {
    std::uint32_t kind = 0; ///< as the results show it
    std::uint32_t name = 0; ///< stands for the name that the run recorded; 0 if none
    bool operator==(const Host&) const = default;
};

/// What each result's host adds to it, against the commonest. Empty if none adds anything.
///
/// Model: where a series goes from one host to another, the difference is that of their offsets, whatever the level. A
/// commit makes only one such difference, so a host has an offset once two or more agree: it has come and gone. If its
/// nearest differences plainly agree on another figure, as after it has begun to throttle, that holds there. Kinds are
/// taken out first, and named hosts from what is left. `floor` is the least noise to assume.
[[nodiscard]] std::vector<double> host_offsets(std::span<const double> values, std::span<const Host> hosts,
                                               double floor);

} // namespace regress::stats
