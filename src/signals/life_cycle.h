#pragma once

#include "model/signal.h"

#include <set>

/// A signal's life, which follows from its episodes and from what people decide.
///
///     suspected <-> withdrawn
///         |
///     confirmed -> told -> recovered      (one that was never told may recover too)
namespace regress::signals {

// Of a history that is imported, only this many of the newest runs bring news, so that it files no flood. A recovery is
// listed for as long, so that a run on which publishing failed does not leave an issue open for good.
constexpr std::size_t runs_of_news = 7;

struct Context {
    const Timeline& timeline;
    double settle_after = 30 * 86400; ///< seconds
    std::set<std::string> other_ids;  ///< those of other branches' signals
    std::vector<Decision> decisions;
    RunNumber last_unstored = 0; ///< the last run that a release which stored no signals may have told of
    std::size_t first_news = 0;  ///< what is confirmed before this run belongs to the past, and is never told
};

/// Moves a signal to a stage, if it can go there from where it is.
void move_to(Signal& signal, Stage stage, std::size_t run, const Timeline& timeline);

/// A signal has recovered once none of its episodes stands.
void review(Signal& signal, const Timeline& timeline);

/// Whether a signal is yet to be told at a run. A regression stays due for as long as it stands.
[[nodiscard]] bool is_news(const Signal& signal, std::size_t run);

/// Whether a signal still asks for attention at a run. Otherwise it has recovered, been decided, or become the new
/// normal: an improvement after a week of runs, and a regression that nobody acted on after `settle_after`.
[[nodiscard]] bool is_open(const Signal& signal, std::size_t run, const Context& context);

} // namespace regress::signals
