#pragma once

#include "bisect/line.h"

/// What a result shows of one line that was searched.
namespace regress::bisect {

/// What lies in gap `step` of `gaps`, with the moves that the model gives it.
[[nodiscard]] Culprit culprit_in(const Line& line, const Repositories& repositories, const config::Bisection& config,
                                 const RangeState& state, const std::vector<std::size_t>& gaps, std::size_t step);

/// A sentence on the runs of a culprit's sides that a gauge of shares counts: their figures, or a log of theirs.
[[nodiscard]] std::string what_strikes(const Records& records, const Gauge& gauge, const Sides& sides);

/// The runs of the leading test at each point.
[[nodiscard]] RangeEvidence evidence_of(const Line& line, const Repositories& repositories, const Measurer& measurer,
                                        const RangeState& state);

} // namespace regress::bisect
