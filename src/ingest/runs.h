#pragma once

#include "model/runs.h"

/// Putting runs together.
namespace regress::ingest {

/// The step after every reader. It fills in each trial's summary from its iterations, decides what is valid, and makes
/// one measurement of the rows that are repeats.
void complete(Run& run, bool keep_iterations);

/// Makes one measurement of each series in the rows of one process: one trial, with the rows as its iterations.
void make_one_trial(std::vector<Measurement>& rows);

/// One run of the files that are its parts or its repeats. Markdown files beside other results only present them, and
/// are left out.
[[nodiscard]] Run merge_files(std::vector<Run> runs);

/// Whether a run without an id is another file of an earlier one's night: at the same commit, and soon after it.
[[nodiscard]] bool repeats(const RunInfo& run, const RunInfo& earlier);

/// Whether some series was measured at two commits. Harnesses that each name another commit are parts of one run.
[[nodiscard]] bool spans_commits(std::span<const Run> runs);

/// Whether some series was measured on two days. The rows of one run may have times of their own.
[[nodiscard]] bool spans_days(std::span<const Run> runs);

/// Merges runs that share an id, and neighbours from different files at the same commit. Then puts them in order.
[[nodiscard]] std::vector<Run> arrange(std::vector<Run> runs);

/// The numbers of TorchServe's ring of nights, oldest first: those after the gap, then those before it.
[[nodiscard]] std::vector<std::uint64_t> ring_order(std::vector<std::uint64_t> numbers);

// The ring has this many places, of which one is always empty.
constexpr std::uint64_t ring_size = 30;

} // namespace regress::ingest
