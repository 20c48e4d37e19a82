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
    bool has_kinds = false;                 ///< of machine, between which the history goes back and forth
    std::string note;

    /// Whether it knows most benchmarks well enough for one run to show a large loss.
    [[nodiscard]] bool is_telling() const;
};

/// `history` ends with the base, and `next` is the branch's run. Only runs on the kind of machine that `next` had are
/// used, if there are any.
[[nodiscard]] Baseline baseline_for(History history, const Run& next, const config::Settings& settings);

/// A move that the base's newest result has made too may be the base's own, or that result may be a spike.
void add_strays(std::span<Comparison> rows, const Baseline& baseline);

} // namespace regress::analysis
