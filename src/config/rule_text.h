#pragma once

#include "model/key.h"

#include <span>

namespace regress::config {

/// The lines of a `regress.yaml` whose rules give some series a setting, such as `repeats: true`. Many benchmarks of
/// one metric get a rule for the whole metric, unless one of `others` has that metric too.
[[nodiscard]] std::string rules_text(std::span<const Key> chosen, std::span<const Key> others,
                                     std::string_view setting);

} // namespace regress::config
