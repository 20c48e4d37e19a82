#include "support/quantile.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace regress {
namespace {

/// Moves the `rank`-th smallest value into place. The partition has no branch on the data, which makes it
/// several times faster than `std::nth_element` on noise.
void select(std::span<double> values, std::size_t rank) {
    constexpr std::size_t small = 8;
    for (int round = 0; values.size() > small && round < 48; ++round) {
        const double first = values.front();
        const double middle = values[values.size() / 2];
        const double pivot = std::max(std::min(first, middle), std::min(std::max(first, middle), values.back()));
        std::size_t below = 0;
        for (double& slot : values) {
            const double value = slot;
            slot = values[below];
            values[below] = value;
            below += value < pivot ? 1U : 0U;
        }
        if (below == 0) {
            break; // ties
        }
        if (rank < below) {
            values = values.first(below);
        } else {
            values = values.subspan(below);
            rank -= below;
        }
    }
    std::nth_element(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(rank), values.end());
}

} // namespace

double quantile(std::vector<double> values, double share) {
    if (values.empty()) {
        return 0;
    }
    const double position = share * static_cast<double>(values.size() - 1);
    const auto rank = static_cast<std::size_t>(position);
    select(values, rank);
    if (position == static_cast<double>(rank)) {
        return values[rank];
    }
    const double next = std::ranges::min(std::span(values).subspan(rank + 1));
    return std::lerp(values[rank], next, position - static_cast<double>(rank));
}

double median(std::vector<double> values) {
    return quantile(std::move(values), 0.5);
}

} // namespace regress
