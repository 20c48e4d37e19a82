#include "bisect/prior.h"

#include "stats/robust.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace regress::bisect {

Prior::Prior(std::vector<double> weights) : sums_(std::move(weights)) {
    if (!sums_.empty()) {
        sums_.insert(sums_.begin(), 0);
        std::partial_sum(sums_.begin(), sums_.end(), sums_.begin());
    }
}

double Prior::weight_of(const Gap& gap) const {
    return sums_.empty() ? stats::real(gap.size()) : sums_[gap.last] - sums_[gap.after];
}

double Prior::share(const Gap& part, const Gap& whole) const {
    return weight_of(part) / weight_of(whole);
}

std::size_t Prior::position_at(const Gap& gap, double share) const {
    const double wanted = share * weight_of(gap);
    if (sums_.empty()) {
        return gap.after + static_cast<std::size_t>(std::lround(wanted));
    }
    auto position = gap.after;
    while (position < gap.last && weight_of({gap.after, position}) + weight_of({position, position + 1}) / 2 < wanted) {
        ++position;
    }
    return position;
}

Gap Prior::likeliest_in(const Gap& gap) const {
    Gap best{gap.after, gap.after + 1};
    for (auto after = best.last; !sums_.empty() && after < gap.last; ++after) {
        best = weight_of({after, after + 1}) > weight_of(best) ? Gap{after, after + 1} : best;
    }
    return best;
}

} // namespace regress::bisect
