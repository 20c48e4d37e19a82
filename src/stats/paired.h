#pragma once

#include "stats/effects.h"

/// Tests on differences between neighbouring runs of two commits, which assume next to nothing about the noise.
///
/// `weight` is what one difference is worth: 1 if each has runs of its own, and 1/2 if each shares a visit with the
/// next. Every second one is then independent, so halving is safe however strongly neighbours agree.
namespace regress::stats {

/// What the next difference is thought to be, said before it is measured.
struct Bet {
    /// The stake follows Student's t with few degrees, so that one wild difference neither wins nor loses much.
    static constexpr double degrees = 4;

    double expected = 0;
    double noise = 1;
    double most = 0; ///< that a bet on the size can return; 0 for one on the sign
};

/// The logarithm of what a bet returns on a stake of 1. If the commits are alike, the return is at most 1 on average,
/// so the product of the returns ever reaches 1 / alpha with probability at most alpha (Ville's inequality; Ramdas,
/// Grünwald, Vovk and Shafer 2023).
///
/// A bet on the sign returns at most 2, and is fair whatever the noise, since a difference is as likely as its
/// negative. One on the size is a likelihood ratio. It is fair if differences follow Student's t with the scale
/// `noise`, but for one in `most`, which may look just like the change.
[[nodiscard]] double log_return(const Bet& bet, double difference);

/// The mean of the differences less a fifth at each end, and its error (Tukey and McLaughlin 1963). The error is
/// infinite while they are worth fewer than two.
[[nodiscard]] Estimate trimmed_mean(std::vector<double> differences, double weight);

} // namespace regress::stats
