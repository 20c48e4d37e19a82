#include "model/view.h"

#include <algorithm>
#include <cmath>

namespace regress {

std::vector<const FunctionChange*> SignalProfile::movers() const {
    // Less than this share of the benchmark's own change is some other change.
    constexpr double least_of_change = 0.05;
    const auto& whole = explanation.whole();
    const auto goes_along = [&](const Costing& cost) {
        return !cost.is_noise() && (cost.difference() > 0) == is_worse;
    };
    std::vector<const FunctionChange*> moved;
    double sum = 0;
    for (const auto* part : {&explanation.work, &explanation.idle}) {
        for (const auto& function : part->functions) {
            if (goes_along(function) && (part == &explanation.work || goes_along(*part))) {
                moved.push_back(&function);
                sum += std::abs(function.difference());
            }
        }
    }
    std::ranges::stable_sort(moved, std::greater{},
                             [](const FunctionChange* one) { return std::abs(one->difference()); });
    return sum >= least_of_change * size * std::max(whole.base, whole.next) ? moved : decltype(moved){};
}

} // namespace regress
