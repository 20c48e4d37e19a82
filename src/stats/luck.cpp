#include "stats/luck.h"

#include "stats/robust.h"

#include <cmath>

namespace regress::stats {

Spread Spread::with(const Spread& more) const {
    const double all = degrees + more.degrees;
    return {all > 0 ? (variance * degrees + more.variance * more.degrees) / all : 0, all};
}

Estimate Spread::over_pairs(double difference, double pairs) const {
    return {difference, std::sqrt(2 * variance / pairs), degrees};
}

Spread spread_of(std::span<const double> values) {
    return {variance(values), values.empty() ? 0 : real(values.size() - 1)};
}

Estimate across_builds(std::span<const double> means, const Spread& luck) {
    const auto of_pairs = spread_of(means);
    return luck.with({of_pairs.variance / 2, of_pairs.degrees}).over_pairs(mean(means), real(means.size()));
}

double usual_reach_of_luck() {
    return usual_luck.over_pairs(0, 1).margin();
}

} // namespace regress::stats
