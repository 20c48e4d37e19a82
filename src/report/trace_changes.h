#pragma once

#include "model/explanation.h"
#include "report/document.h"

namespace regress::report {

/// A mean of counts, which is mostly whole.
[[nodiscard]] std::string calls_text(double calls);

/// One sentence: "`gemm` in `aten::mm` is slower: 1.20 ms to 3.60 ms a step, in 12 launches."
[[nodiscard]] Line change_line(const TraceChange& change, const Explanation& explanation);

} // namespace regress::report
