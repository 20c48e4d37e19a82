#pragma once

#include "model/key.h"

#include <optional>

namespace regress {

/// Standard deviations as shares of the level. Those that the data cannot separate are absent.
struct NoiseBudget {
    Key key = nullptr;
    std::size_t runs = 0;
    double iterations = 1; ///< in a typical trial
    double trials = 1;     ///< in a typical run
    std::optional<double> iteration;
    std::optional<double> trial;
    std::optional<double> night;
    std::optional<double> machine;
    double total = 0;                      ///< of one run's figure
    double spike_share = 0;                ///< runs more than four standard deviations out
    double detectable = 0;                 ///< the smallest change that three nights show
    double detectable_with_iterations = 0; ///< the same with the iterations asked about
    struct Plan {
        std::size_t iterations = 0;
        std::size_t runs = 0; ///< on each side
    };
    Plan plan; ///< the cheapest way to detect the wanted change
};

} // namespace regress
