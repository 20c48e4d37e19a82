#pragma once

#include "ingest/reader.h"

/// Which results are repeats of one another. All that a harness says counts towards a series' identity, less its
/// results and a short list of what varies by run.
namespace regress::ingest {

/// Whether a field holds what a person wrote about a result.
[[nodiscard]] bool is_remark(std::string_view name);

/// Whether a field says when, where or for how long something was run, or by which job, and not what was measured.
[[nodiscard]] bool varies_by_run(std::string_view name);

/// Whether a field that usually varies by run may instead name a case: `build` may be 1234, or `debug`.
[[nodiscard]] bool may_name_a_case(std::string_view name);

/// Whether a value is a word such as `debug`, and no number, file or numbered thing.
[[nodiscard]] bool is_plain_name(std::string_view value);

/// Whether a field names a GPU, a driver or a runtime.
[[nodiscard]] bool is_environment(std::string_view name);

/// Whether a number has more digits than anyone would type for a setting.
[[nodiscard]] bool looks_measured(std::string_view value);

/// A record's fields, less those that its reader has used. Those of an inner object are named `outer.inner`.
[[nodiscard]] Labels fields_of(const Json& record, std::initializer_list<std::string_view> used = {});

/// For records that mix settings with results that no reader knows.
[[nodiscard]] Labels without_figures(Labels fields);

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
