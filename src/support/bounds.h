#pragma once

#include "support/error.h"
#include "support/limits.h"

#include <string_view>

/// Refuses input past the limits before parsing it takes seconds and gigabytes.
namespace regress {

[[nodiscard]] Error too_deep();

/// Throws if `count` is past `limit`. `what` is a plural, such as "lines".
void require_at_most(std::size_t count, std::size_t limit, std::string_view what);

/// The number and the length of lines.
void check_lines(std::string_view text);

/// Nesting, the number of objects and the length of strings. The text need not be valid.
void check_json(std::string_view text);

} // namespace regress
