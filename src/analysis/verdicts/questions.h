#pragma once

#include "config/settings.h"
#include "model/comparison.h"
#include "model/run.h"

/// Scores on a known number of questions. A change to a model's arithmetic flips some answers either way, and every
/// rerun repeats that, so runs say nothing of whether it is worse. The questions do.
namespace regress::analysis {

[[nodiscard]] bool has_sampling_error(const Measurement& base, const Measurement& next);

/// By the differences between the two sides' results on each question where both have those, as in McNemar's test, and
/// else by the two sampling errors. `scores` is how many are compared; together they give one false regression in
/// twenty.
[[nodiscard]] Comparison compare_scores(const Measurement& base, const Measurement& next, const config::Policy& policy,
                                        std::size_t scores);

} // namespace regress::analysis
