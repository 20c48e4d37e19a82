#pragma once

#include "analysis/nightly/judging.h"

namespace regress::analysis {

/// For a confirmed signal that has lost some of its runs: keeps the episodes that the results up to `run` still show,
/// and says whether there are any. If there are none, it is left as it was.
[[nodiscard]] bool keep_borne_out(Signal& signal, RunIndex run, const Evidence& evidence);

} // namespace regress::analysis
