#pragma once

#include "analysis/verdicts/past_noise.h"
#include "bisect/pairs.h"

/// With one checkout each pair costs a build, and a test that assumes nothing needs a dozen. Where the noise between
/// visits is known, three settle a step that is far beyond it.
namespace regress::bisect {

/// What is known of a series before its visits.
struct VisitNoise {
    const analysis::PastNoise* past = nullptr;
    bool is_of_pool = false; ///< what the history took for kinds of machine may have been spells
    double min_effect = 0;
};

struct VisitEstimate {
    stats::Estimate change;
    double before = 0;
    std::size_t look = 0; ///< counted from the first that may prove anything; 0 before it
};

/// From the means of neighbouring visits. Its error allows for the runs' noise, the builds' luck and the machine's
/// spells.
[[nodiscard]] VisitEstimate over_visits(Key key, const analysis::Scale& scale, std::span<const PairValues> pairs,
                                        const VisitNoise& noise);

} // namespace regress::bisect
