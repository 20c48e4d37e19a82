#pragma once

#include "ingest/reader.h"

/// What Inductor's tables and its JSON records have in common.
namespace regress::ingest {

[[nodiscard]] Unit inductor_unit(std::string_view metric, std::string_view device);

/// Unstated for a column that the harness does not write.
[[nodiscard]] Meaning inductor_meaning(std::string_view metric);

/// What an accuracy test's word says of it.
[[nodiscard]] Status inductor_status(std::string_view word);

/// The status of the counts beside that word. They are real only if the model was compiled and ran.
[[nodiscard]] Status status_of_counts(std::string_view word);

/// The configuration in a file's name: all that stands before the suite.
[[nodiscard]] std::string inductor_variant(const fs::path& file);

/// Whether this is one of the files beside a report in which the harness breaks down the time of compiling. They have
/// a column for each of the compiler's functions, so they are for people.
[[nodiscard]] bool is_inductor_breakdown(const Input& input);

/// What the `.env` at the top of a job's report says, up to three folders above the file.
[[nodiscard]] RunInfo inductor_job(const Input& input);

/// Adds `eager_latency`, which the harness gives only as a factor of `speedup`, so that a change in it can be told.
void add_eager_latency(Run& run);

} // namespace regress::ingest
