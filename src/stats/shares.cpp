#include "stats/shares.h"

#include "stats/distributions.h"
#include "stats/robust.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace regress::stats {
namespace {

/// A share's prior is a mixture of beta distributions.
struct Component {
    double weight;
    double a;
    double b;
};

// A commit's runs are next to never struck, or next to always, or now and then.
constexpr std::array<Component, 3> share_prior{{{0.45, 0.25, 60}, {0.15, 60, 0.25}, {0.4, 1, 2}}};

double log_beta(double a, double b) {
    return log_gamma(a) + log_gamma(b) - log_gamma(a + b);
}

} // namespace

StepFit fit_shares(std::span<const RunValue> runs, const Cuts& cuts) {
    std::vector<Strikes> segments(cuts.size() + 1);
    for (const auto& run : runs) {
        segments[segment_of(run.position, cuts)].add(run.value);
    }
    StepFit fit;
    for (const auto& strikes : segments) {
        std::array<double, share_prior.size()> logs{};
        std::ranges::transform(share_prior, logs.begin(), [&](const Component& part) {
            return std::log(part.weight) + log_beta(part.a + strikes.struck, part.b + strikes.runs - strikes.struck) -
                   log_beta(part.a, part.b);
        });
        const double log_evidence = log_sum_exp(logs);
        double share = 0;
        double squared = 0;
        for (std::size_t i = 0; i < logs.size(); ++i) {
            const double a = share_prior[i].a + strikes.struck;
            const double all = share_prior[i].a + share_prior[i].b + strikes.runs;
            share += std::exp(logs[i] - log_evidence) * a / all;
            squared += std::exp(logs[i] - log_evidence) * a / all * (a + 1) / (all + 1);
        }
        const double error = std::sqrt(squared - square(share));
        fit.log_evidence += log_evidence;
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
