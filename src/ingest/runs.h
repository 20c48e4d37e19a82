#pragma once

#include "model/run.h"

#include <span>

/// Putting runs together.
namespace regress::ingest {

/// Fills in each trial's summary from its iterations, and makes one measurement of those with the same key.
void complete(Run& run, bool keep_iterations);

/// One run of several: results for the same series become its trials. A series has failed only if all its trials did.
[[nodiscard]] Run merge(std::vector<Run> runs);

/// Merges runs that share an id, and neighbours from different files at the same commit. Then orders them: by run
/// number if all have one, else by time if all have one, else as they came.
[[nodiscard]] std::vector<Run> arrange(std::vector<Run> runs);

/// The number in `gh<number>`.
[[nodiscard]] std::optional<std::uint64_t> run_number(std::string_view name);

/// The numbers of TorchServe's ring of nights, oldest first: those after the gap, then those before it.
[[nodiscard]] std::vector<std::uint64_t> ring_order(std::vector<std::uint64_t> numbers);

// The ring has this many places, of which one is always empty.
constexpr std::uint64_t ring_size = 30;

} // namespace regress::ingest
