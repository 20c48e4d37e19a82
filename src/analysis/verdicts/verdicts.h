#pragma once

#include "config/settings.h"
#include "model/comparison.h"
#include "model/run.h"

#include <span>

/// The verdicts that need no statistics. `compare`, `ab` and `validate` estimate moves each in its own
/// way, and share all that follows from them.
namespace regress::analysis {

constexpr std::string_view guessed_direction = "That lower is better is a guess. Set `better` in regress.yaml.";

/// Takes back a row's verdict, for a reason that more runs would not remove.
void leave_unjudged(Comparison& row, std::string why, Obstacle obstacle = Obstacle::none);

/// The rows for the series that at most one side measured.
[[nodiscard]] std::vector<Comparison> unpaired_rows(const Run& base, const Run& next, const config::Settings& settings);

/// Takes back a verdict on a move that is not judged, and gives one for a budget that is crossed.
void apply_policy(Comparison& row, const config::Policy& policy);

/// Judges rows by what else the two runs say: failed or unlike repeats, a ratio's terms, and the work behind a load.
void weigh_circumstances(std::span<Comparison> rows, const Run& base, const Run& next,
                         const config::Settings& settings);

/// Sorts the rows worst first, and works out the geometric mean of those that are judged.
void conclude(ComparisonReport& report);

} // namespace regress::analysis
