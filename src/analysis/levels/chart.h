#pragma once

#include "analysis/history/machine.h"

/// The line that a chart draws through a series' results, which the results must bear out.
///
/// It starts from the change points of hindsight. That model may put a move down to the machine, or place a step a
/// result or two off, so the results then have their say: a step moves past those that plainly belong to its other
/// side, and three or more that stand apart together, by size or by order, become a level. Each level is a median of
/// its results.
namespace regress::analysis {

// A month of nights gives the noise to within about an eighth.
inline constexpr std::size_t recent_results = 30;

/// A series' results on its scale, as its lately commonest kind of machine would have given them.
struct Readings {
    std::span<const Point> points; ///< those with a value
    Scale scale;
    std::vector<double> values;
    std::vector<bool> is_usual;              ///< whether a result is of that kind itself
    std::map<std::uint32_t, double> offsets; ///< what each other kind adds
};

/// `effects` are what the machine added to each result, and `kinds` are those of the history's runs.
[[nodiscard]] Readings readings_of(std::span<const Point> points, const Scale& scale, std::span<const double> effects,
                                   std::span<const std::uint32_t> kinds);

/// The standard deviation of the newest readings about their levels.
[[nodiscard]] double recent_noise(std::span<const double> values, std::span<const double> levels);

/// `findings` has the changes of hindsight, and its noise over the whole history.
[[nodiscard]] Chart chart_of(const Readings& readings, const SeriesFindings& findings);

} // namespace regress::analysis
