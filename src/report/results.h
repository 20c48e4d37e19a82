#pragma once

#include "model/history.h"
#include "model/levels.h"
#include "model/noise_budget.h"
#include "model/view.h"
#include "report/document.h"

#include <span>

/// The documents of the commands that read results and say what they hold.
namespace regress::report {

[[nodiscard]] Document runs_document(std::span<const Run> runs);

[[nodiscard]] Document changes_document(const History& history, std::span<const SeriesFindings> findings,
                                        std::span<const SignalView> causes);
[[nodiscard]] Document noise_document(std::span<const NoiseBudget> budgets, double effect, double iterations);

} // namespace regress::report
