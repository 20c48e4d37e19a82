#pragma once

#include "analysis/scale.h"
#include "bisect/lab.h"
#include "bisect/search.h"

namespace regress::bisect {

struct SearchOptions {
    double confidence = 0.99;
    std::size_t max_runs = 500;
    std::optional<double> build_cost;
    std::size_t jobs = 1;
    double min_effect = 0.01;
};

/// A line of revisions to search.
struct Range {
    std::string title;
    std::size_t last = 0;
    std::function<Revision(std::size_t position)> at;
    std::function<std::optional<std::size_t>(const Revision&)> position_of;
    bool is_whole = false; ///< whether it spans the whole change that the config describes
};

/// What the journal says about a range.
struct RangeState {
    Evidence evidence;
    std::vector<Key> keys; ///< for each test
    std::vector<analysis::Scale> scales;
    std::optional<Posterior> posterior; ///< absent if an end could not be measured
    Outcome outcome = Outcome::inconclusive;
    std::string why_stopped;
};

/// Measures until the search concludes or a budget ends, and reports each step on standard error.
[[nodiscard]] RangeState search_range(Lab& lab, const Range& range, const SearchOptions& options);

} // namespace regress::bisect
