#pragma once

#include "model/key.h"

#include <array>
#include <optional>

namespace regress {

/// How a figure moved.
struct Move {
    double before = 0;
    double after = 0;
    std::optional<double> change;                  ///< after / before - 1; absent where `before` is 0 or the sign flips
    std::optional<std::array<double, 2>> interval; ///< 95%, for `change`
    bool worse = false;
    bool operator==(const Move&) const = default;
};

/// The move between two figures, without an interval.
[[nodiscard]] Move move_between(double before, double after, Better better);

/// The move from the same start to another figure.
[[nodiscard]] Move move_to_figure(const Move& move, double figure);

/// How far a figure has moved, as a logarithm; where one side is not above 0, as a share of the larger.
[[nodiscard]] double distance(double from, double to);

/// The `distance` from before to after, without its sign.
[[nodiscard]] double size_of(const Move& move);

/// How much of a move a value keeps: 0 at its start, and 1 at its end.
[[nodiscard]] double share_kept(const Move& move, double value);

} // namespace regress
