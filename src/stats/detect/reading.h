#pragma once

#include "support/index.h"

#include <algorithm>
#include <cstdint>

namespace regress::stats {

/// A run's place among those in which one machine took part.
using Turn = Index<struct TurnTag>;

enum class Health : std::uint8_t { well, over_budget, failed, skipped };

/// One run's result for one benchmark, on the scale of analysis: usually a logarithm, and up is worse.
struct Reading {
    Turn turn;
    std::uint32_t benchmark = 0;
    double value = 0;
    double error = 0;        ///< the standard error that the iterations alone imply; 0 if unknown
    double resolution = 0;   ///< the step to which values have so far been rounded; 0 if they are not
    double trial_spread = 0; ///< the standard deviation between the run's trials
    std::uint16_t trials = 1;
    Health health = Health::well;

    [[nodiscard]] bool has_value() const { return health <= Health::over_budget; }
};

struct Traits {
    double min_effect = 0.01;
    bool shares_machine = true; ///< false for counts and sizes, which a slow run leaves alone
    bool countable = false;     ///< may well have no noise at all
    bool never_flaky = false;   ///< a failure is no accident of the run, as with a wrong answer
};

/// The least noise to assume of a benchmark: that of its rounding, and never so little that a move far below
/// the smallest effect of interest looks enormous.
[[nodiscard]] inline double scale_floor(const Traits& traits, double resolution) {
    constexpr double rounding = 0.29; // the standard deviation of an even error of one step
    constexpr double least = 1e-5;
    return std::max({traits.countable ? 0 : rounding * resolution, traits.min_effect / 20, least});
}

} // namespace regress::stats
