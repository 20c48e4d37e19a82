#pragma once

#include "analysis/levels/segment.h"

#include <unordered_map>

namespace regress::analysis {

/// The noise of one run's result, as a series' history shows it.
struct PastNoise {
    double on_scale = 0;
    double in_unit = 0;
    bool is_logarithmic = true;
    std::size_t results = 0;
    double with_spikes = 0; ///< `on_scale` leaves them out
    double worst_spike = 0; ///< of the newest results that lie apart on the worse side, before the last
    double shared = 0;      ///< the part of `with_spikes` that may be the whole machine's
};
using PastNoises = std::unordered_map<Key, PastNoise>;

/// Whether a series' history is long enough to say more than the other benchmarks do.
[[nodiscard]] bool is_known(const PastNoises& noises, Key key);

/// How far each of the newest results lies from its level, oldest first.
[[nodiscard]] std::vector<double> recent_residuals(const Segmentation& series);

[[nodiscard]] PastNoise past_noise_of(const Segmentation& series);

/// For two runs that may have had different hosts, so what hosts add counts as noise too.
[[nodiscard]] PastNoises past_noises_in(const History& history, const config::Settings& settings);

} // namespace regress::analysis
