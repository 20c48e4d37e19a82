#pragma once

#include "bisect/measurer.h"

namespace regress::bisect {

struct SurveyOptions {
    std::size_t repeats = 3;
    std::size_t jobs = 1;
    bool stops_early = true; ///< throw if the newest, the oldest and the middle revision build, but give no results
    config::Settings settings;
};

/// Told before each round how many visits are done, of how many.
using SurveyObserver = std::function<void(std::size_t done, std::size_t total)>;

/// Measures each revision `repeats` times, and gives its measurements; none for one that does not build or run.
///
/// Each pass takes the revisions in another scrambled order, so that a slow spell scatters over the history and cannot
/// pass for a step. In a duet, each is measured beside `reference`, and only their ratio counts. Kept builds
/// are made afresh for the next pass where a change between them may be their luck.
[[nodiscard]] std::vector<std::vector<Measurement>> survey(Measurer& measurer, std::span<const Revision> revisions,
                                                           const Revision& reference, const SurveyOptions& options,
                                                           const SurveyObserver& observer);

} // namespace regress::bisect
