#pragma once

#include "model/explanation.h"
#include "model/move.h"

namespace regress {

enum class Verdict { regressed, failed, improved, inconclusive, removed, added, unchanged };

/// Where a comparison's idea of the noise comes from.
enum class Basis { repeats, history, other_benchmarks, assumption, exact, paired_runs };

/// What the user must say or do before a row can be judged.
enum class Obstacle {
    none,
    pooled,    ///< its rows may be different benchmarks
    direction, ///< it moved, and that lower is better is a guess
    arguments, ///< the sides may have done different amounts of work
    namesake,  ///< only its value says which of several results it is
    commits,   ///< the new side mixes several
    unsettled  ///< a history's newest result made the move, which may or may not last
};

struct Comparison {
    Key key = nullptr;
    Verdict verdict = Verdict::inconclusive;
    std::optional<double> base; ///< absent where that side has no usable result
    std::optional<double> next;
    Move move;
    std::optional<double> p_value;
    Basis basis = Basis::assumption;
    std::size_t base_trials = 0;
    std::size_t next_trials = 0;
    std::optional<std::size_t> runs_needed; ///< on each side, to settle an inconclusive one
    std::string note;
    bool failed_before = false; ///< the base has a failure here, so one on the new side is not new
    bool is_judged = true;      ///< false for a move that no number of runs would make a verdict of
    Obstacle obstacle = Obstacle::none;
};

/// How much of a signal a revision mends. Worst first.
enum class Mending { not_fixed, partly_fixed, unclear, fixed };

struct Fix {
    struct Row {
        Key key = nullptr;
        Mending mending = Mending::unclear;
        std::optional<Move> remaining; ///< from the signal's start to the revision, if both have a result
        std::optional<Move> mended;    ///< from its end to the revision, unless they are one
    };
    std::string signal;
    Mending mending = Mending::unclear;
    std::vector<Row> rows;
};

struct ComparisonReport {
    std::string base;
    std::string next;
    std::vector<Comparison> rows;         ///< worst first
    std::optional<double> geometric_mean; ///< of the ratios, less 1; above 0 is worse
    std::vector<std::string> notes;
    std::optional<Explanation> explanation;
    std::optional<Fix> fix;
    std::string format;     ///< of the new side's files, if it is known
    bool is_paused = false; ///< an A/B test ran out of time, and can go on
};

} // namespace regress
