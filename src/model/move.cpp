#include "model/move.h"

#include <algorithm>
#include <cmath>

namespace regress {

Move move_between(double before, double after, Better better) {
    Move move{.before = before, .after = after, .worse = better == Better::lower ? after > before : after < before};
    if (before == after) {
        move.change = 0;
    } else if (before > 0 && after >= 0) {
        move.change = after / before - 1;
    }
    return move;
}

Move move_to_figure(const Move& move, double figure) {
    const bool is_lower_better = move.worse == (move.after > move.before);
    return move_between(move.before, figure, is_lower_better ? Better::lower : Better::higher);
}

double distance(double from, double to) {
    if (from == to) {
        return 0;
    }
    if (from > 0 && to > 0) {
        return std::log(to / from);
    }
    return (to - from) / std::max(std::abs(from), std::abs(to));
}

double size_of(const Move& move) {
    return std::abs(distance(move.before, move.after));
}

double share_kept(const Move& move, double value) {
    if (std::min({move.before, move.after, value}) > 0) {
        return distance(move.before, value) / distance(move.before, move.after);
    }
    return (value - move.before) / (move.after - move.before);
}

} // namespace regress
