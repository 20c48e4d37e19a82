#pragma once

#include <string>

namespace regress {

/// Strict JSON for what harnesses and people really write: bare `NaN` and `Infinity`, integers past 64 bits, comments,
/// trailing commas, and several documents in a row, which become a list. Throws an error that names the place.
[[nodiscard]] std::string strict_json(const std::string& text);

} // namespace regress
