#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace regress::fuzz {

/// Parts an input into a file and the files beside it, such as Inductor's `.env`.
constexpr char file_separator = '\x1e';

/// Every format's name, and the targets for the other parsers.
[[nodiscard]] std::vector<std::string> target_names();

/// Feeds bytes to a parser. Refusing them is fine; crashing or throwing anything but an `Error` is not.
void feed(std::string_view target, std::string_view bytes);

} // namespace regress::fuzz
