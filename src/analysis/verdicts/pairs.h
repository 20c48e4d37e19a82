#pragma once

#include "analysis/history/history.h"
#include "analysis/verdicts/past_noise.h"
#include "model/comparison.h"
#include "stats/effects.h"
#include "stats/trial_noise.h"

namespace regress::analysis {

// Two runs on one machine seldom differ as a whole by more than this; a larger common move is the code's.
constexpr double machine_move = 0.2;

/// A series that both sides measured.
struct Pair {
    Comparison row;
    const Measurement* base = nullptr;
    const Measurement* next = nullptr;
    config::Policy policy;
    Scale scale;
    std::size_t base_runs = 1; ///< more if the base's trials are a level's runs, each with luck of its own
    double before = 0;
    double difference = 0;
    double rounding = 0;
    bool is_rounded_from_zero = false; ///< one side is 0, and the other the least that the harness can write
    double common = 0;                 ///< the part of the difference that the others of its sort share
    stats::TrialEvidence evidence;
    stats::Variance variance;
    stats::Estimate estimate;
    double probability = 1; ///< that the difference is real

    /// Whether every trial of both sides gave the same figure.
    [[nodiscard]] bool is_still() const { return std::abs(difference) < 1e-12 && evidence.own.value < 1e-20; }
};

[[nodiscard]] Pair pair_up(const Measurement& base, const Measurement& next, const config::Policy& policy);

/// Takes exactness from the pairs whose series varies from run to run in the history.
void doubt_exact(std::span<Pair> pairs, const PastNoises& noises);

/// Gives each pair its variance, its estimate and its probability. Returns the move that the whole suite shares.
///
/// Disturbances only ever slow an iteration (Chen and Revels 2016), so a trial's better half is steadier than its
/// median, and a real change usually moves both. The probability therefore weighs both. The estimate stays that of
/// the medians, which also see a change that spares the best iterations.
double estimate_pairs(std::span<Pair* const> pairs, const PastNoises& noises);

} // namespace regress::analysis
