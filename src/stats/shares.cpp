#include "stats/shares.h"

#include "stats/distributions.h"
#include "stats/robust.h"

#include <algorithm>
#include <cmath>

namespace regress::stats {
namespace {

// Both parameters of a share's beta prior. Most commits never fail or always do, so it leans to both ends.
constexpr double share_prior = 0.25;

double log_beta(double a, double b) {
    return log_gamma(a) + log_gamma(b) - log_gamma(a + b);
}

} // namespace

StepFit fit_shares(std::span<const RunValue> runs, std::span<const std::size_t> cuts) {
    std::vector<Strikes> segments(cuts.size() + 1);
    for (const auto& run : runs) {
        segments[static_cast<std::size_t>(std::ranges::upper_bound(cuts, run.position) - cuts.begin())].add(run.value);
    }
    StepFit fit;
    for (const auto& [struck, count] : segments) {
        const double a = share_prior + struck;
        const double b = share_prior + count - struck;
        const double share = a / (a + b);
        const double error = std::sqrt(share * (1 - share) / (a + b + 1));
        fit.log_evidence += log_beta(a, b) - log_beta(share_prior, share_prior);
        if (!fit.levels.empty()) {
            fit.step_errors.push_back(std::hypot(fit.level_errors.back(), error));
        }
        fit.levels.push_back(share);
        fit.level_errors.push_back(error);
        fit.deviation += share * (1 - share) / real(segments.size());
    }
    fit.deviation = std::sqrt(fit.deviation);
    fit.total_error = std::hypot(fit.level_errors.front(), fit.level_errors.back());
    return fit;
}

Estimate difference_of(const Strikes& before, const Strikes& after) {
    constexpr double as_normal = 1000;
    const auto variance_of = [](const Strikes& side) {
        const double share = (side.struck + 1) / (side.runs + 2);
        return share * (1 - share) / (side.runs + 2);
    };
    return {after.share() - before.share(), std::sqrt(variance_of(before) + variance_of(after)), as_normal};
}

double evened(double share) {
    return std::asin(std::sqrt(share));
}

} // namespace regress::stats
