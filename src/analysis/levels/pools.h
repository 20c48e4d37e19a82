#pragma once

#include "analysis/levels/segment.h"

/// The part of `segment` that deals with a series' hosts.
namespace regress::analysis {

/// The usual host is the commonest of the newest results.
void remove_hosts(Segmentation& series, const Origins& origins, const stats::Resolution& resolution);

/// The result on whose host a change's figures are given: the newest before it whose host ran on both sides, so that
/// the chart shows those figures. The usual host comes first.
[[nodiscard]] std::size_t base_result_of(const stats::Plateau& before, const stats::Plateau& after,
                                         const Segmentation& series);

/// A host that has come only once cannot say whether a change came with it, or only as it left.
[[nodiscard]] stats::Stretch range_over_visit(const stats::Cut& cut, const Segmentation& series);

/// Kinds of machine may be mistaken, so a step that rests on their offsets, and that a reader would look for in the
/// chart, must show in the results as they were measured too.
[[nodiscard]] bool is_shown_as_measured(const stats::Partition::Change& step, const Segmentation& series);

} // namespace regress::analysis
