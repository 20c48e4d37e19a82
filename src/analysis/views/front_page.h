#pragma once

#include "analysis/views/coverage.h"
#include "model/view.h"

/// What needs attention now: which signals the front page has, in which rows, and the whole suite's level.
namespace regress::analysis {

/// Signals that one commit, or one change of environment, could be behind. They are places in the list of all, and the
/// most harmful is first.
using SignalRow = std::vector<std::size_t>;

/// The geometric mean of the levels of the series that still report, each against its first. The same series count at
/// every run, so only a change moves it, and one that is undone leaves nothing.
struct SuiteLevel {
    struct Since {
        RunIndex run;
        std::optional<Move> move; ///< to the newest run; nothing if it is too small to write
    };
    std::size_t benchmarks = 0;
    Better better = Better::lower; ///< as for most of them
    std::vector<double> levels;    ///< at each run
    std::vector<Since> since;      ///< a month ago, a year ago and the first run
};

/// What has no row, but must not go unseen.
struct SideNotes {
    std::size_t stopped = 0; ///< this and the next two count benchmarks
    std::size_t noisier = 0;
    std::size_t unstable = 0;
    std::size_t silent_machines = 0;
};

struct FrontPage {
    RunIndex month; ///< where the last month begins
    std::vector<SignalRow> urgent;
    std::vector<SignalRow> suspected;
    std::vector<SignalRow> settled; ///< the largest older regressions that nobody has decided
    std::vector<SignalRow> improved;
    std::map<std::string, std::size_t> urgent_by_machine; ///< how many of the urgent rows stand on each
    SideNotes notes;
    std::optional<SuiteLevel> suite;
};

/// `findings` have their charts. `dates` has one for each run; runs without are taken to be a day apart.
[[nodiscard]] FrontPage front_page(const History& history, std::span<const SeriesFindings> findings,
                                   std::span<const SignalView> signals, std::span<const MachineReport> machines,
                                   std::span<const std::optional<double>> dates);

} // namespace regress::analysis
