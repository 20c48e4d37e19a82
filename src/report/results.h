#pragma once

#include "model/comparison.h"
#include "model/history.h"
#include "model/levels.h"
#include "model/noise_budget.h"
#include "model/view.h"
#include "report/document.h"

#include <span>

/// The documents of the commands that read results and say what they hold.
namespace regress::report {

[[nodiscard]] Document runs_document(std::span<const Run> runs);

enum class Rows { notable, all };
[[nodiscard]] Document comparison_document(const ComparisonReport& report, Rows rows);

/// "2 regressed, 14 unchanged".
[[nodiscard]] std::string verdict_counts(const ComparisonReport& report);

[[nodiscard]] Document changes_document(const History& history, std::span<const SeriesFindings> findings,
                                        std::span<const SignalView> causes);
[[nodiscard]] Document noise_document(std::span<const NoiseBudget> budgets, double effect, double iterations);

} // namespace regress::report
