#pragma once

#include "ingest/reader.h"

/// An export has no limit on its size, so it is read back a few runs at a time.
namespace regress::ingest {

/// Whether a file is an export as it was written, and too large to read at once.
[[nodiscard]] bool is_large_export(const fs::path& path);

void load_in_pieces(const fs::path& path, const Options& options, const std::function<void(std::vector<Run>)>& take,
                    std::size_t piece_bytes = 8 * limits::mebibyte);

} // namespace regress::ingest
