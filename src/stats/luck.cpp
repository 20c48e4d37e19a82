#include "stats/luck.h"

#include "stats/robust.h"

#include <array>
#include <cmath>

namespace regress::stats {

Spread Spread::with(const Spread& more) const {
    const double all = degrees + more.degrees;
    return {all > 0 ? (variance * degrees + more.variance * more.degrees) / all : 0, all};
}

Spread spread_of(std::span<const double> values) {
    return {variance(values), values.empty() ? 0 : real(values.size() - 1)};
}

Estimate across_builds(std::span<const double> means, const Spread& luck) {
    const auto of_pair = Spread{2 * luck.variance, luck.degrees}.with(spread_of(means));
    return {mean(means), std::sqrt(of_pair.variance / real(means.size())), of_pair.degrees};
}

double usual_reach_of_luck() {
    return across_builds(std::array{0.0}, usual_luck).margin();
}

} // namespace regress::stats
