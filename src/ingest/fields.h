#pragma once

#include "model/key.h"
#include "support/json.h"

/// What the name and the value of a field beside a result say about it, in any harness's records.
namespace regress::ingest {

/// Of the field's own name, without those of the objects around it.
[[nodiscard]] std::string last_word_of(std::string_view name);

[[nodiscard]] bool names_a_path(std::string_view name);

/// Whether a value is a date, a digest, a nightly build's version or an address in memory.
[[nodiscard]] bool is_stamp(std::string_view value);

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

} // namespace regress::ingest
