#pragma once

#include "workspace/line.h"

namespace regress::workspace {

/// All that changed between a config's two ends.
struct Causes {
    /// One for each repository that moved, for the packages or for the values. Each starts where the one before ends.
    std::vector<Line> lines;

    /// Where each line starts, and where the last ends.
    std::vector<Revision> joints;

    [[nodiscard]] Sides ends() const { return {joints.front(), joints.back()}; }
};

/// Where commits are prebuilt, the repository's line has only those, and may reach to the next one beyond the range.
/// Throws if nothing changed, or if the range can be neither installed nor built.
[[nodiscard]] Causes causes_of(const config::Bisection& config);

/// The same changes in the opposite order.
[[nodiscard]] Causes reversed(const Causes& causes);

/// The commits at either end of the config's range that a line of prebuilt ones does not reach.
[[nodiscard]] std::vector<Line> unenclosed(const Line& prebuilt, const config::Bisection& config);

/// Lines that cover exactly the config's range: its own prebuilt commits, and with a `build` the rest from source.
[[nodiscard]] std::vector<Line> pieces_of_range(const Line& prebuilt, const config::Bisection& config);

/// The commits in a gap between prebuilt ones, to be built from source, as far as they are within the config's range.
[[nodiscard]] Line source_line(const Line& prebuilt, const Gap& gap, const config::Bisection& config);

/// Throws if the two sides are not prebuilt and the recipe has no `build`.
void require_buildable(const Sides& sides, const config::Bisection& config);

} // namespace regress::workspace
