#pragma once

#include "store/runs.h"

#include <span>

/// For this folder's own use: keeps the tables `parts` and `runs` what the log says.
namespace regress::store {

/// The older formats renamed series in place, so their clones may hold the same results under different names.
enum class Origin { added, migrated };

/// The subject of some results is their run and a digest of their figures, whatever their order and iterations. The
/// digest covers their names too, unless they were migrated.
[[nodiscard]] std::string results_subject(const std::string& identity, std::span<const Measurement> measurements,
                                          Origin origin);
[[nodiscard]] bool is_data_of(const Record& record, std::span<const Measurement> data);

/// For two records of one subject.
[[nodiscard]] bool has_same_data(const Record& one, const Record& other);

/// What stays of some results once they are removed.
[[nodiscard]] Record removal_of(const std::string& subject, Removal removal, Stamp stamp = 0);

/// Whether a record is of results that have not been removed.
[[nodiscard]] bool has_data(const Record& record);

/// A record's results, under the names that it gave them.
[[nodiscard]] std::vector<Measurement> data_of(Database& database, const Record& record);

/// `data` may be empty if it is stored already.
void update_part(Database& database, const Record& record, std::span<const Measurement> data);
void update_run(Database& database, const std::string& identity);

/// A rename may join the series of two parts.
void update_runs_of_parts(Database& database);

} // namespace regress::store
