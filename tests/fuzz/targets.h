#pragma once

#include <string_view>

namespace regress::fuzz {

/// Feeds bytes to the parsers that the project wrote. Refusing them is fine; crashing or throwing anything but an
/// `Error` is not. `target` is a format's name, `any` for recognition and archives, `yaml`, `text` or `blobs`.
void feed(std::string_view target, std::string_view bytes);

} // namespace regress::fuzz
