#pragma once

#include "bisect/means.h"

/// What the pairs of an A/B test say of one benchmark.
namespace regress::bisect {

/// How one benchmark's pairs are judged.
struct Judging {
    config::Policy policy;
    double alpha = 0;         ///< its share of the error rate
    double weight = 1;        ///< of one pair
    bool shares_luck = false; ///< whether many pairs are of the same two builds
};

/// A row, and whether only fresh builds can settle it.
struct Judged {
    Comparison row;
    bool needs_builds = false;
};

/// The verdict of the first look that reached one, or else what all the pairs show.
[[nodiscard]] Judged judge_in_order(Key key, const BothPairs& pairs, const Judging& judging);

/// A visit's best run and a mean of differences both pass over a change that strikes only some runs. This keeps such a
/// row open. `tests` is how many rows there are.
void heed_outliers(Comparison& row, const Records& records, const Sides& sides, const config::Policy& policy,
                   std::size_t tests);

} // namespace regress::bisect
