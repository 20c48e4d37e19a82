#pragma once

#include "model/gate.h"
#include "report/document.h"

/// A gate's answer, and what to do about it.
namespace regress::report {

/// Why a gate cannot judge, and what would settle that.
struct Impasse {
    std::string cause;
    std::string remedy;
    std::string rules; ///< lines for regress.yaml, if the remedy ends in them
};
[[nodiscard]] Impasse impasse_of(const ComparisonReport& report, const Gate& gate);

/// The sentence for a change that is faster and less accurate; empty for any other.
[[nodiscard]] std::string trade_of(const ComparisonReport& report);

/// The opening of a gate's document.
void add_answer(Document& document, const ComparisonReport& report, const Gate& gate);

} // namespace regress::report
