#pragma once

#include "ingest/reader.h"

/// What Inductor's tables and its JSON records have in common.
namespace regress::ingest {

[[nodiscard]] Unit inductor_unit(std::string_view metric, std::string_view device);

/// The configuration in a file's name: all that stands before the suite.
[[nodiscard]] std::string inductor_variant(const fs::path& file);

/// Adds `eager_latency`, which the harness gives only as a factor of `speedup`, so that a change in it can be told.
void add_eager_latency(Run& run);

} // namespace regress::ingest
