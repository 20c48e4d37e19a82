#pragma once

#include "bisect/decision.h"

/// Showing that a range's ends do not differ.
namespace regress::bisect {

/// The chance that an innocent commit may have of passing its test, and a real change of being denied. The model must
/// be convinced too, and few innocents are ever tested, so this is five times what the answer as a whole may risk.
[[nodiscard]] double test_level(double confidence);

/// `not_reproduced`, or what to run while it is in doubt whether the ends differ. Nothing once a search is worth while.
[[nodiscard]] std::optional<Step> step_at_ends(const Evidence& evidence, const Posterior& posterior,
                                               const Terms& terms);

} // namespace regress::bisect
