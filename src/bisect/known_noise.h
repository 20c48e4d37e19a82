#pragma once

#include "bisect/fitter.h"
#include "stats/luck.h"

/// What the history and a search's own visits have shown of how far like commits can seem to differ. `cuts` say which
/// are taken to be alike.
namespace regress::bisect {

// The history is of other nights, and perhaps of another machine, so the search's own visits soon outweigh it.
constexpr double degrees_of_history = 4;

struct KnownNoise {
    stats::Spread spread; ///< of one visit's figure; for a share, of one run on the `evened` scale
    double visits = 0;    ///< and nights, that it rests on
};

/// From one run of a build to its next.
[[nodiscard]] stats::Spread noise_of_runs(const TestRuns& test);

/// All that differs from one visit to another: the machine's spells, the luck of builds, and the noise of runs.
[[nodiscard]] KnownNoise noise_between_visits(const TestRuns& test, const Cuts& cuts);

struct Luck {
    stats::Spread spread;         ///< of one build
    double runs_worth_making = 0; ///< of one build, after which only another tells more
};
[[nodiscard]] Luck luck_of(const TestRuns& test);

/// The step model takes runs for independent, so it would see a change wherever a lucky build has been run often. This
/// leaves out the runs of a kept build that were not worth making.
[[nodiscard]] Evidence within_luck(Evidence evidence);

/// The commits whose latest builds have told all that they can.
[[nodiscard]] std::set<std::size_t> spent_builds(const TestRuns& test);

} // namespace regress::bisect
