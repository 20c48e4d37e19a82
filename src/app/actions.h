#pragma once

#include "model/gate.h"
#include "report/document.h"

namespace regress::app {

/// In GitHub Actions, gives a comparison its annotations, summary and outputs.
void tell_actions(const ComparisonReport& findings, const Gate& gate, const report::Document& document);

} // namespace regress::app
