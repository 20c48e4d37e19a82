#pragma once

#include "bisect/records.h"
#include "config/recipe.h"
#include "model/culprit.h"

namespace regress::bisect {

/// The series in which a run that failed is 1, and any other 0.
[[nodiscard]] Key failures_key();

/// How a test's figure is read from runs.
struct Gauge {
    Key key = nullptr;
    Better better = Better::lower;
    std::optional<Band> usual; ///< if given, a run is 1 where its figure is outside it, and else 0

    [[nodiscard]] bool is_share() const { return usual || key == failures_key(); }
    [[nodiscard]] double read(double figure) const;

    /// The series under which its figures are shown.
    [[nodiscard]] Key shown() const;

    /// What some runs of one revision come to: their share, or the best of them, which a busy moment leaves alone.
    [[nodiscard]] std::optional<double> of(std::span<const RunRecord* const> runs) const;
};

/// Whether each build may have a speed of its own in a series. It has no size or count of its own.
[[nodiscard]] bool has_luck(Key key, const config::Recipe& recipe);

} // namespace regress::bisect
