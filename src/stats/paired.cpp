#include "stats/paired.h"

#include "stats/robust.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace regress::stats {

double log_return(const Bet& bet, double difference) {
    const auto spread = [&](double miss) { return Bet::degrees + square(miss / bet.noise); };
    const auto odds_of = [&](double mean) {
        return std::pow(spread(difference - bet.expected) / spread(difference - mean), (Bet::degrees + 1) / 2);
    };
    const double returned =
        bet.most > 0 ? 1 / ((1 - 1 / bet.most) * odds_of(0) + 1 / bet.most) : 2 / (1 + odds_of(-bet.expected));
    // A little is always held back, so that no single loss is ruinous.
    constexpr double held_back = 0.04;
    return std::log(held_back + (1 - held_back) * returned);
}

Estimate trimmed_mean(std::vector<double> differences, double weight) {
    const auto count = differences.size();
    // Trimming a handful would leave too few to judge their spread by.
    const std::size_t cut = weight * real(count) < 7 ? 0 : count / 5;
    const auto kept = count - 2 * cut;
    std::ranges::sort(differences);
    Estimate estimate{mean(std::span(differences).subspan(cut, kept)), std::numeric_limits<double>::infinity()};
    if (weight * real(kept) >= 2) {
        std::ranges::for_each(differences, [low = differences[cut], high = differences[count - 1 - cut]](double& one) {
            one = std::clamp(one, low, high);
        });
        estimate.degrees = weight * real(kept) - 1;
        estimate.error =
            std::sqrt(variance(differences) * real(count - 1) / real(kept) / (real(kept) - 1 / weight) / weight);
    }
    return estimate;
}

} // namespace regress::stats
