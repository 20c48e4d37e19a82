#pragma once

#include "bisect/lab.h"
#include "model/findings.h"

namespace regress::bisect {

/// The two runs of one pair.
using PairedValues = std::vector<std::array<double, 2>>;

/// Judges one benchmark with an interval that stays valid however often it is looked at. `alpha` is its share of
/// the error rate. It is `inconclusive` until it is shown to differ or to lie within the smallest effect.
[[nodiscard]] Comparison judge_pairs(Key key, const PairedValues& pairs, const config::Policy& policy, double alpha);

/// Runs the config's two ends in pairs, each in random order, until every benchmark is decided or the runs are spent.
[[nodiscard]] ComparisonReport compare_revisions(Lab& lab, const config::Settings& settings, std::size_t max_runs,
                                                 double alpha);

} // namespace regress::bisect
