#pragma once

#include "analysis/history/history.h"
#include "analysis/verdicts/past_noise.h"
#include "model/comparison.h"

namespace regress::analysis {

/// What a branch's results are judged against.
struct Baseline {
    Run run; ///< each benchmark's trials are the runs of its current level
    PastNoises noises;
    std::unordered_map<Key, double> strays; ///< the base's newest results, where they lie apart from their levels
    std::string note;
};

/// `history` ends with the base, and `next` is the branch's run. Only runs on the kind of machine that `next` had are
/// used, if there are any.
[[nodiscard]] Baseline baseline_for(History history, const Run& next, const config::Settings& settings);

/// A move that the base's newest result has made too may be the base's own, or that result may be a spike. Such a row
/// is left unjudged.
void allow_for_strays(std::span<Comparison> rows, const Baseline& baseline);

} // namespace regress::analysis
