#pragma once

#include "analysis/views/coverage.h"
#include "model/view.h"

/// What a signal's row and page say beyond its view, and how its episodes are drawn.
namespace regress::analysis {

/// What became of an episode. One that has grown includes a later change.
enum class Sequel { holds, shrunk, grown, back };

[[nodiscard]] Sequel sequel_of(const Episode& episode);

/// The state, or for an ongoing signal what was decided, or else whether it is `open` or `settled`.
[[nodiscard]] std::string status_word(const SignalView& signal);

/// The lists that hold it: `regressions`, `improvements`, `environment`, `noise`, `unstable` or `stopped`.
[[nodiscard]] std::vector<std::string> lists_with(const SignalView& signal);

/// What a bisection of a signal named first.
struct Bisected {
    std::string package;
    bool is_commit = false;
};

/// The signal's cause in a few words, to follow "likely".
[[nodiscard]] std::string likely_cause(const SignalView& signal, const Bisected& bisected);

/// Those of the signal's machines on which it moved and still stands; if it stands nowhere, all on which it moved.
[[nodiscard]] std::vector<MachineOutcome> machines_reached(const SignalView& signal);

/// One of an episode's figures, and the runs through which it is drawn.
struct FigureLine {
    enum class Figure { before, after, today };
    Figure figure = Figure::before;
    RunSpan runs;
};

[[nodiscard]] std::vector<FigureLine> figure_lines(const Episode& episode, const SeriesFindings& findings,
                                                   const History& history);

/// Whether a signal's episode and a change that `detect` found in the same series are one move.
[[nodiscard]] bool is_same_move(const Episode& episode, const Change& change);

} // namespace regress::analysis
