#pragma once

#include <optional>
#include <span>
#include <vector>

/// How much each benchmark varies from one trial to the next, when it has only a few trials of its own.
///
/// Model: the variances of a suite are scaled inverse chi-square about a trend in how far each benchmark's
/// iterations wander within a trial. Trend and degrees of freedom are fitted to the moments of the log variances
/// (Smyth 2004; Law et al. 2014), and each benchmark's own variance is pooled with that prior.
namespace regress::stats {

/// A variance and how well it is known.
struct Variance {
    double value = 0;
    double degrees = 0;
};

[[nodiscard]] Variance pooled(const Variance& first, const Variance& second);

struct TrialEvidence {
    Variance own;                 ///< between this benchmark's trials of the same code; may have no degrees
    double difference = 0;        ///< between the two sides, less the suite's common move
    std::optional<double> wander; ///< within a trial, where iterations are known
    bool is_tail = false;         ///< a high percentile, which rests on a few samples
    bool has_changed = false;     ///< so plainly that its difference is no sample of the noise
};

// A suite of fewer benchmarks than this cannot say how its variances are spread.
constexpr std::size_t least_for_prior = 12;

/// Each benchmark's prior variance. Where no benchmark has repeats, the differences stand in for them, on the
/// assumption that most benchmarks did not change.
[[nodiscard]] std::vector<Variance> prior_variances(std::span<const TrialEvidence> suite);

} // namespace regress::stats
