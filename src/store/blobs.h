#pragma once

#include "model/history.h"
#include "model/signal.h"

#include <functional>
#include <span>

/// The two encodings of a run's measurements, as docs/storage.md lays them out. A row for each measurement would
/// make a fleet's year tens of millions of rows; a blob for each run reads at the speed of the disk.
namespace regress::store {

using SeriesId = std::uint32_t;

/// Condensed: all that `nightly` and `detect` need.
[[nodiscard]] std::string encode_points(std::span<const Measurement> measurements,
                                        const std::function<SeriesId(Key)>& id_of);

/// Each point's `run` holds its series' id.
[[nodiscard]] std::vector<Point> decode_points(std::string_view bytes);

/// Whole, with trials and iterations.
[[nodiscard]] std::string encode_details(std::span<const Measurement> measurements,
                                         const std::function<SeriesId(Key)>& id_of);
[[nodiscard]] std::vector<Measurement> decode_details(std::string_view bytes,
                                                      const std::function<Key(SeriesId)>& key_of);

/// The series and moves of a signal's episodes.
[[nodiscard]] std::string encode_members(std::span<const Episode> episodes, const std::function<SeriesId(Key)>& id_of);
[[nodiscard]] std::vector<Episode> decode_members(std::string_view bytes, const std::function<Key(SeriesId)>& key_of);

/// The rest of them. Their runs are counted from the signal's own, so that the bytes mean the same in any database.
[[nodiscard]] std::string encode_courses(const Signal& signal);

/// Completes a signal's episodes. Format 2 had no such bytes; then each takes the signal's runs and has no `now`.
void decode_courses(std::string_view bytes, Signal& signal, std::size_t run_count);

} // namespace regress::store
