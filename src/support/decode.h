#pragma once

#include <string>

namespace regress {

/// Makes clean UTF-8 with `\n` line ends of a file as it was saved: with a byte-order mark, as UTF-16 or
/// Windows-1252, with colour codes, or with a CI timestamp before each line. Refuses binary data.
void clean_text(std::string& bytes);

} // namespace regress
