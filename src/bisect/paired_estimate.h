#pragma once

#include "bisect/means.h"
#include "bisect/visits.h"
#include "model/comparison.h"

/// What the pairs of an A/B test say of one benchmark.
namespace regress::bisect {

/// What ends the runs, which decides the intervals that are valid.
enum class Aim {
    verdicts, ///< each benchmark's, as soon as it is known
    losses,   ///< the same for what looks slower; the rest get plain intervals, and may stay unclear
    precision ///< the intervals' width, whatever they show
};

// A test for a precision has at least so many pairs.
constexpr double pairs_for_precision = 10;

/// How one benchmark's pairs are judged.
struct Judging {
    config::Policy policy;
    Aim aim = Aim::verdicts;
    double confidence = 0;            ///< of an interval that stands alone
    double alpha = 0;                 ///< its share of the error rate
    double weight = 1;                ///< of one pair
    bool shares_luck = false;         ///< whether many pairs are of the same two builds
    std::optional<VisitNoise> visits; ///< with one checkout
};

struct Judged {
    Comparison row;
    stats::Estimate plain;     ///< the move, with no allowance for other looks and other benchmarks
    bool needs_builds = false; ///< only fresh ones can settle it
};

/// What the latest look shows, unless only an earlier one was clear.
[[nodiscard]] Judged judge_in_order(Key key, const BothPairs& pairs, const Judging& judging);

/// A visit's best run and a mean of differences both pass over a change that strikes only some runs. `tests` is how
/// many rows there are.
void add_outliers(Comparison& row, const Records& records, const Sides& sides, const config::Policy& policy,
                  std::size_t tests);

} // namespace regress::bisect
