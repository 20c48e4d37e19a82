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
    bool is_of_pool = false;                ///< the history goes back and forth between kinds of machine
    std::string note;

    /// Whether it is of one machine, and knows most benchmarks well enough for one run to show a large loss.
    [[nodiscard]] bool is_telling() const;
};

/// `history` ends with the base, and `next` is the branch's run. Only runs on the kind of machine that `next` had are
/// used, if there are any.
[[nodiscard]] Baseline baseline_for(History history, const Run& next, const config::Settings& settings);

/// The same for an A/B test, whose runs are yet to be made, and all on one machine.
[[nodiscard]] Baseline baseline_for_pairs(const History& history, const config::Settings& settings);

/// A move that the base's newest result has made too may be the base's own, or that result may be a spike.
void add_strays(std::span<Comparison> rows, const Baseline& baseline);

} // namespace regress::analysis
