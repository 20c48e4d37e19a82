#pragma once

#include "model/history.h"
#include "support/error.h"

#include <functional>
#include <span>

/// The two encodings of a run's measurements, as docs/storage.md lays them out. A row for each measurement would
/// make a fleet's year tens of millions of rows; a blob for each run reads at the speed of the disk.
namespace regress::store {

using SeriesId = std::uint32_t;

[[nodiscard]] Error damaged_run();

constexpr int point_bytes = 25;

/// Condensed: all that `nightly` and `detect` need.
[[nodiscard]] std::string encode_points(std::span<const Measurement> measurements,
                                        const std::function<SeriesId(Key)>& id_of);
[[nodiscard]] std::vector<std::pair<SeriesId, Point>> decode_points(std::string_view bytes);

/// Whole, with trials and iterations.
[[nodiscard]] std::string encode_details(std::span<const Measurement> measurements,
                                         const std::function<SeriesId(Key)>& id_of);
[[nodiscard]] std::vector<Measurement> decode_details(std::string_view bytes,
                                                      const std::function<Key(SeriesId)>& key_of);

} // namespace regress::store
