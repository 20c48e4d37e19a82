#pragma once

#include "model/key.h"

#include <span>

namespace regress::config {

/// Whether a pattern with `*` and `?` fits a series' benchmark, or its label with any of its scope. So a pattern that
/// tells two namesakes apart still fits its own when the other is absent.
[[nodiscard]] bool fits(std::string_view pattern, const SeriesKey& key);

/// Whether one of some paths starts a file's, or fits it as a pattern.
[[nodiscard]] bool covers(std::span<const std::string> paths, const std::string& file);

} // namespace regress::config
