#pragma once

#include "analysis/episodes.h"

/// A ratio such as Inductor's speedup is a reference over what is being measured: eager time over compiled. It rises
/// as well when the reference gets worse, and that is no improvement.
namespace regress::analysis {

/// The series that may be a ratio's denominator; none for a series that is no such ratio.
[[nodiscard]] std::vector<Key> measured_terms(const SeriesKey& ratio);

/// Whether a ratio got better, and its denominator accounts for under half of that.
[[nodiscard]] bool is_from_reference(const Move& ratio, const Move& term);

/// The same for a change in a history, whose new level has held from the run `onset` to `last`.
[[nodiscard]] bool is_from_reference(const SeriesKey& ratio, const Move& move, const Results& results,
                                     std::size_t onset, std::size_t last);

} // namespace regress::analysis
