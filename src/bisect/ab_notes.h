#pragma once

#include "bisect/ab.h"

namespace regress::bisect {

/// Those of an A/B test, with the ones that it began with alone.
[[nodiscard]] std::size_t runs_spent(const Records& records, const Sides& sides);

/// How the two sides were measured, and what disturbed that.
[[nodiscard]] std::vector<std::string> notes_on_runs(const Measurer& measurer, const Sides& sides,
                                                     const AbOptions& options);

} // namespace regress::bisect
