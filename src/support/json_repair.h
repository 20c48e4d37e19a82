#pragma once

#include "support/error.h"

#include <string_view>

/// The slow path for JSON that a strict parser refused.
namespace regress {

/// The place of the quote that closes the string with which `text` starts; at least its size if there is none.
[[nodiscard]] std::size_t json_string_end(std::string_view text);

/// Makes strict JSON of what harnesses and people really write: bare `NaN`, `Infinity` and `inf`, integers past
/// 64 bits, comments, Markdown's fence, trailing commas, and several documents in a row, which become a list. Lines
/// keep their numbers.
[[nodiscard]] std::string repair_json(std::string_view text);

/// Says where the text stops being JSON.
[[nodiscard]] Error explain_json_error(std::string_view text);

} // namespace regress
