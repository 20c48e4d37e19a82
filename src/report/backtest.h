#pragma once

#include "model/backtest.h"
#include "report/document.h"

namespace regress::report {

[[nodiscard]] Document backtest_document(const Backtest& backtest);

} // namespace regress::report
