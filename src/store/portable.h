#pragma once

#include "model/record.h"
#include "model/run.h"
#include "store/database.h"

/// A record as a folder of files, which mean the same in any database. docs/storage.md lays them out.
namespace regress::store {

/// Gives a folder's file, or nothing if it lacks that one.
using FileReader = std::function<std::string(const std::string& name)>;

/// Contents by name. Each trial keeps its summary, and an even sample of its iterations where a measurement has more
/// than `most_iterations`.
[[nodiscard]] Labels files_of(Database& database, const Record& record, std::size_t most_iterations);

/// Both throw if the files do not have the digest.
[[nodiscard]] Record read_record(const FileReader& file, const std::string& digest);
[[nodiscard]] std::vector<Measurement> read_data(const FileReader& file, const Record& record);

/// For the older format, which has the same files beside its rows.
[[nodiscard]] std::string read_pieces(const FileReader& file, std::string_view name);
[[nodiscard]] std::function<Key(std::uint32_t)> read_series(const FileReader& file);
[[nodiscard]] std::vector<Measurement> read_results(const FileReader& file);

} // namespace regress::store
