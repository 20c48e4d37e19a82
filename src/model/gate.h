#pragma once

#include "model/comparison.h"

#include <set>

namespace regress {

/// The verdicts that fail a job. Any gate also fails on a new failure, and none on one that the base has too.
struct Gate {
    std::set<Verdict> verdicts; ///< empty for no gate

    [[nodiscard]] bool fails(const Comparison& row) const {
        return row.verdict == Verdict::failed ? !verdicts.empty() && !row.failed_before
                                              : row.is_judged && verdicts.contains(row.verdict);
    }
};

} // namespace regress
