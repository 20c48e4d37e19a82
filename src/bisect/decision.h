#pragma once

#include "bisect/posterior.h"
#include "model/culprit.h"

#include <functional>
#include <variant>

/// When to stop. The posterior only proposes an answer; fresh runs in turn must bear it out.
namespace regress::bisect {

/// Measure wherever the posterior is least sure.
struct Explore {};

/// Run the end so many more times.
struct Prolong {
    std::size_t runs = 0;
};

/// Measure a gap's two sides in turn.
struct Alternate {
    Gap gap;
    std::optional<std::size_t> test; ///< the one to bet on; none when the aim is to rule a change out
    stats::Bet bet;
    std::size_t visit_runs = 1; ///< with one checkout
    bool stays = false;         ///< the first visit is to the side that is built
    bool renews = false;        ///< kept builds are made afresh first
};

using Step = std::variant<Outcome, Explore, Prolong, Alternate>;

/// What a step must weigh beside the evidence.
struct Terms {
    double confidence = 0.99;
    std::function<double(const Gap&)> switch_cost; ///< from one side of a gap to the other, in runs
};

[[nodiscard]] Step next_step(const Evidence& evidence, const Posterior& posterior, const Terms& terms);

/// The attempt that proved a change in a gap, if any did.
[[nodiscard]] const Confirmation* proof_of(const Evidence& evidence, const Gap& gap, double confidence);

} // namespace regress::bisect
