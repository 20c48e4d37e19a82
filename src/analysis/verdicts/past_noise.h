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
};
using PastNoises = std::unordered_map<Key, PastNoise>;

[[nodiscard]] PastNoise past_noise_of(const Segmentation& series);

/// For two runs that may have had different hosts, so what hosts add counts as noise too.
[[nodiscard]] PastNoises past_noises_in(const History& history, const config::Settings& settings);

} // namespace regress::analysis
