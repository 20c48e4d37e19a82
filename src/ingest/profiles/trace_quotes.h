#pragma once

#include <span>
#include <string>

/// Older Kineto writes a name between quotes without escaping those within it, as in `"name": "{"size": 1}(3): build"`.
/// One such name makes the whole trace invalid JSON.
namespace regress::ingest::trace {

/// `text` follows the key `"name"`. Puts a stand-in for each quote within the name. Valid JSON stays as it is, and so
/// does a name whose end is not to be found.
void hide_stray_quotes(std::span<char> text);

/// A parsed name with its quotes again.
[[nodiscard]] std::string with_stray_quotes(std::string name);

} // namespace regress::ingest::trace
