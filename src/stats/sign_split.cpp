#include "stats/sign_split.h"

#include "stats/robust.h"

#include <algorithm>

namespace regress::stats {

std::optional<std::size_t> sign_split(std::span<const double> values, double middle, std::size_t shortest_side,
                                      double least_z) {
    const std::size_t count = values.size();
    const auto above = std::ranges::count_if(values, [&](double value) { return value > middle; });
    const double share = static_cast<double>(above) / real(count);
    double excess = 0;
    double best = square(least_z) * share * (1 - share) / real(count);
    std::optional<std::size_t> place;
    for (std::size_t i = 1; i + shortest_side <= count; ++i) {
        excess += (values[i - 1] > middle ? 1 : 0) - share;
        const double weight = real(i) * real(count - i);
        if (i >= shortest_side && square(excess) > best * weight) {
            best = square(excess) / weight;
            place = i;
        }
    }
    return place;
}

} // namespace regress::stats
