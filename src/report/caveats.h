#pragma once

#include "model/comparison.h"

/// A row's caveats in words.
namespace regress::report {

[[nodiscard]] std::string sentence_of(const Caveat& caveat, const Comparison& row);

/// All of them, weightiest first.
[[nodiscard]] std::string note_of(const Comparison& row);

} // namespace regress::report
