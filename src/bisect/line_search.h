#pragma once

#include "bisect/line.h"

namespace regress::bisect {

/// What is searched first: the only cause's line, or else the joints between the causes. It refers to `causes`.
[[nodiscard]] Range whole_range(const Causes& causes, const Repositories& repositories,
                                const config::Bisection& config);

/// The tests that one search is about.
struct Focus {
    Selection tests;              ///< that are run
    std::map<Key, double> chased; ///< if any, those that are followed, and how far they moved
};

/// Searches for what moved some of the tests, from the whole range down to the innermost line.
[[nodiscard]] BisectionResult search_lines(Measurer& measurer, const Repositories& repositories, const Causes& causes,
                                           const Focus& focus, const SearchOptions& options, const Observer& observer);

} // namespace regress::bisect
