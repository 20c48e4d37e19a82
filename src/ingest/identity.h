#pragma once

#include "ingest/fields.h"
#include "ingest/reader.h"

/// Which results are repeats of one another. All that a harness says counts towards a series' identity, less its
/// results and a short list of what varies by run.
namespace regress::ingest {

/// Puts settings in a subject's scope, so that another value is another series.
void add_settings(Subject& subject, const Labels& settings, RunInfo& run);

/// For fields that may be settings, or may change for no reason, such as a JVM's arguments. They enter the scope only
/// where they tell two results of one run apart.
void add_details(Subject& subject, const Labels& details, RunInfo& run);

/// Records those of a file's facts that are of the environment.
void add_environment(RunInfo& run, const Labels& facts);

/// A number that stands for a set of details, as long as the program lives. 0 stands for none.
[[nodiscard]] std::uint32_t number_of(const Labels& details);

/// Before runs' results are merged: gives other keys to namesakes whose details, GPUs or runtimes differ, and marks
/// those that are left and can hardly be repeats.
void tell_apart(std::span<Run> runs);

} // namespace regress::ingest
