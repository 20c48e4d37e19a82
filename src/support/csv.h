#pragma once

#include <string_view>
#include <vector>

/// The one splitter of separated values, for tables and for what tools print.
namespace regress {

/// The end of the quoted cell that starts at `open`, or `npos`.
[[nodiscard]] std::size_t closing_quote(std::string_view text, std::size_t open);

/// Appends a row's cells, trimmed and without their outer quotes. Doubled quotes stay doubled.
void split_cells(std::string_view row, char separator, std::vector<std::string_view>& cells);

} // namespace regress
