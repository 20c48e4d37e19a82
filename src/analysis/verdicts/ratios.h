#pragma once

#include "analysis/levels/samples.h"

/// A ratio such as Inductor's speedup is a reference over what is being measured: eager time over compiled. It rises
/// as well when the reference gets worse, and that is no improvement. Nor is it a regression when that gets better.
namespace regress::analysis {

struct Term {
    Key key = nullptr;
    bool is_reference = false;
};

/// The series that a ratio may be made of, of which any one says why it moved; none for a series that is no such ratio.
[[nodiscard]] std::vector<Term> terms_of(const SeriesKey& ratio);

/// Whether the reference accounts for over half of a ratio's move, going by the move of one term.
[[nodiscard]] bool is_from_reference(const Move& ratio, const Term& term, const Move& move);

/// Whether a ratio in a history moved for that reason. No result after the run `last` is read.
[[nodiscard]] bool is_hollow_move(const Episode& episode, RunIndex last, const Results& results,
                                  const Origins& origins);

} // namespace regress::analysis
