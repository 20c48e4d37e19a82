#pragma once

#include "model/gate.h"
#include "report/document.h"

/// The document of `compare`, `ab` and `validate`.
namespace regress::report {

enum class Rows { notable, all };
[[nodiscard]] Document comparison_document(const ComparisonReport& report, const Gate& gate, Rows rows);

/// "2 regressed, 14 unchanged".
[[nodiscard]] std::string verdict_counts(const ComparisonReport& report);

} // namespace regress::report
