#pragma once

#include "model/caveat.h"
#include "model/explanation.h"
#include "model/move.h"

#include <algorithm>

namespace regress {

enum class Verdict { regressed, failed, improved, inconclusive, removed, added, unchanged };

/// Where a comparison's idea of the noise comes from.
enum class Basis { repeats, history, other_benchmarks, assumption, exact, paired_runs, questions };

/// What the figures show by themselves. With the last three, only one side has one, or neither.
enum class Shown { worse, better, same, unclear, gone, broken, fresh };

/// How a series moved between two sides.
struct Estimate {
    Key key = nullptr;
    Shown shown = Shown::unclear;
    std::optional<double> base; ///< absent where that side has no usable result
    std::optional<double> next;
    Move move;
    double error = 0;  ///< the standard error of `loss`
    double chance = 1; ///< that the move is real, given how the whole suite moved; 1 if that is not known
    std::optional<double> p_value;
    Basis basis = Basis::assumption;
    std::size_t base_trials = 0;
    std::size_t next_trials = 0;
    std::optional<std::size_t> runs_needed; ///< on each side, to settle an unclear one

    [[nodiscard]] bool has_both() const { return base && next; }

    /// The size of the move as a logarithm, and below 0 for a gain.
    [[nodiscard]] double loss() const;
};

/// What `analysis::verdict` makes of an estimate.
struct Ruling {
    Verdict verdict = Verdict::inconclusive;
    bool is_judged = true;        ///< false for a move that no number of runs would make a verdict of
    bool is_open = false;         ///< it may hide something large, so that no gate passes
    bool is_suspect = false;      ///< it is not proven, and looks slower by enough to matter
    double min_effect = 0;        ///< below which no move is called
    std::optional<Concern> cause; ///< the one that decided, unless the estimate did
    std::vector<Caveat> caveats;  ///< all that bear on it, weightiest first
};

/// Caveats are gathered first. Only `analysis::conclude` sets the ruling.
struct Comparison : Estimate {
    std::vector<Caveat> caveats;
    Ruling ruling;

    void add(Concern concern, std::string detail = {}) { caveats.push_back({concern, std::move(detail)}); }
    void add(Concern concern, std::initializer_list<double> figures, std::string detail = {}) {
        add(concern, std::move(detail));
        std::ranges::copy(figures, caveats.back().figures.begin());
    }
    [[nodiscard]] bool has(Concern concern) const { return std::ranges::count(caveats, concern, &Caveat::concern) > 0; }
    [[nodiscard]] Verdict verdict() const { return ruling.verdict; }

    /// The base has a failure here, so one on the new side is not new.
    [[nodiscard]] bool failed_before() const { return has(Concern::failed_before) || has(Concern::main_fails_too); }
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
    std::string format;        ///< of the new side's files, if it is known
    std::string log;           ///< the end of that of the new side's crash
    bool is_paused = false;    ///< an A/B test ran out of time, and can go on
    bool is_untouched = false; ///< the new side changes nothing that the benchmarks use, so nothing was run
};

} // namespace regress
