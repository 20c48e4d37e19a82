#pragma once

#include "bisect/range.h"

/// The before, after and interval that a result shows for each test, clearest first.
namespace regress::bisect {

/// A change on a test's scale, as people see it. An infinite margin gives no interval.
[[nodiscard]] TestMove move_of(const RangeState& state, std::size_t test, double before, double change,
                               double margin = INFINITY);

/// What the model makes of step `step` among the gaps `gaps`: the clearest test, and others that plainly moved.
/// With no step, every test's move from end to end.
[[nodiscard]] std::vector<TestMove> modelled_moves(const RangeState& state, const std::vector<std::size_t>& gaps,
                                                   std::optional<std::size_t> step);

/// What a culprit's confirming runs alone show: the test that was bet on, and those of `proposed` that they bear out.
[[nodiscard]] std::vector<TestMove> confirmed_moves(const RangeState& state, const Confirmation& proof,
                                                    std::span<const TestMove> proposed);

/// What the ends showed when they were run in turn.
[[nodiscard]] std::vector<TestMove> end_moves(const RangeState& state);

} // namespace regress::bisect
