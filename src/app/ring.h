#pragma once

#include "support/files.h"

#include <vector>

/// TorchServe's rolling window: numbered folders, one number always missing.
namespace regress::app {

/// Oldest first; none if the folder is not there yet.
[[nodiscard]] std::vector<fs::path> ring_nights(const fs::path& ring);

/// Writes each `<folder>/ab_report.csv` of `report` into the gap and drops the oldest night of a full ring, in one
/// step. Nothing but nights ever lies in the ring, since TorchServe's scripts fail on anything else.
void add_to_ring(const fs::path& ring, const fs::path& report);

} // namespace regress::app
