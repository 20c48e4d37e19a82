#pragma once

#include "config/settings.h"
#include "model/comparison.h"

#include <span>

/// The one owner of the question whether a series changed. Two files, a branch against a history, two revisions of a
/// history, `ab` and `validate` each estimate moves and gather caveats in their own way, and all get their verdicts
/// here.
namespace regress::analysis {

// `unchanged` needs the whole 95% interval inside this, or inside the smallest effect if that is larger.
constexpr double small_move = 0.05;

// A loss of a tenth, as a logarithm. No team would let that through unseen.
constexpr double large_loss = 0.095;

/// The weightiest caveat that bears on what the estimate shows decides. Without one, the estimate does.
[[nodiscard]] Ruling verdict(const Estimate& estimate, std::span<const Caveat> caveats, const config::Policy& policy);

/// Gives each row its verdict, sorts them worst first, and works out the geometric mean of those that are judged.
void conclude(ComparisonReport& report, const config::Settings& settings);

} // namespace regress::analysis
