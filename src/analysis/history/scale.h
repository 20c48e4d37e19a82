#pragma once

#include "model/move.h"

#include <cstdint>
#include <span>

namespace regress::analysis {

/// The scale on which a series is judged, with up as worse: logarithms, or, where values reach 0 or below, the
/// values themselves in units of their size.
class Scale {
public:
    /// A first 0 long after the start does not change the scale, since that would rewrite past decisions; it is
    /// placed far below the first value.
    Scale(std::span<const double> values, Better better);
    Scale() = default;

    /// Takes one more value into account.
    void see(double value);

    [[nodiscard]] double to(double value) const;
    [[nodiscard]] double from(double scaled) const;

    /// A small distance near `value`, on this scale.
    [[nodiscard]] double distance(double amount, double value) const;

    /// The move between two levels on this scale, with its interval if `margin` is given.
    [[nodiscard]] Move move(double before, double after, std::optional<double> margin) const;

    [[nodiscard]] bool is_logarithmic() const { return logarithmic_; }

private:
    bool logarithmic_ = true;
    double sign_ = 1;
    double unit_ = 1;
    bool has_unit_ = false;
    std::uint8_t seen_ = 0; ///< up to the number that count as early
};

/// Whether a metric may have no noise at all, and is not slowed by a slow machine.
[[nodiscard]] inline bool is_countable(const SeriesKey& key) {
    return key.unit == "count" || key.unit == "B";
}

/// The step to which a series' values are rounded: its harness's own, if that is declared. Else it is learned, and is
/// whole milliseconds or less for times, and whole numbers for the rest.
class Rounding {
public:
    Rounding() = default;
    explicit Rounding(const SeriesKey& key);

    /// Gives the step so far; 0 once the values prove finer than any.
    double see(double value);

    /// The largest step to believe in, as a share of the value.
    [[nodiscard]] double coarsest(bool has_iterations) const;

private:
    double step_ = 0;
    double finest_ = 1;
};

} // namespace regress::analysis
