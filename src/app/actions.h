#pragma once

#include "model/comparison.h"
#include "report/document.h"

namespace regress::app {

/// In GitHub Actions, gives a comparison its annotations, summary and outputs. `fails` is whether its gate does.
void tell_actions(const ComparisonReport& findings, const report::Document& document, bool fails);

} // namespace regress::app
