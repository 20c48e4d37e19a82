#pragma once

#include "stats/effects.h"

/// Two builds of the same code keep different speeds, since their code and data lie at other addresses. No number of
/// runs averages that out; only another build does.
namespace regress::stats {

/// What is believed of a variance, as if so many observations had shown it (a scaled inverse chi-squared).
struct Spread {
    double variance = 0;
    double degrees = 0;

    /// After more observations.
    [[nodiscard]] Spread with(const Spread& more) const;

    /// The mean difference in so many pairs of observations, with the error that this spread leaves.
    [[nodiscard]] Estimate over_pairs(double difference, double pairs) const;
};

[[nodiscard]] Spread spread_of(std::span<const double> values);

/// Of one build, as a logarithm, before any has been seen. Eight copies of one C benchmark lay within 2.5% below and 4%
/// above their middle, and most programs are far steadier; so few degrees leave room for both.
constexpr Spread usual_luck{0.015 * 0.015, 3};

/// The difference between two commits, from its mean on each pair of their builds, with the error that luck leaves.
[[nodiscard]] Estimate across_builds(std::span<const double> means, const Spread& luck);

/// How far apart two builds of the same code lie 19 times in 20, before any has been seen: about 7%.
[[nodiscard]] double usual_reach_of_luck();

} // namespace regress::stats
