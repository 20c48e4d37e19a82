#pragma once

#include "model/comparison.h"
#include "report/document.h"

namespace regress::report {

/// Whether `revision` fixes a signal, and what remains of each benchmark's change.
void add_fix(Document& document, const Fix& fix, const std::string& revision);

} // namespace regress::report
