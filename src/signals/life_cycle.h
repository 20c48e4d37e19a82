#pragma once

#include "model/signal.h"

#include <set>
#include <span>

/// A signal's life, which follows from its episodes and from what people decide.
///
///     suspected <-> withdrawn
///         |
///     confirmed -> told -> recovered      (one that was never told may recover too)
///
/// At any stage, one that loses the runs behind it is withdrawn until the runs that are left bear it out.
namespace regress::signals {

// Of a history that is imported, only this many of the newest runs bring news, so that it files no flood. A recovery is
// listed for as long, so that a run on which publishing failed does not leave an issue open for good.
constexpr std::size_t runs_of_news = 7;

// An improvement that has held for a week is the level that people expect, so losing it is a regression.
constexpr std::size_t runs_to_count_on = 7;

struct Context {
    const Timeline& timeline;
    double settle_after = 30 * 86400; ///< seconds
    std::set<std::string> other_ids;  ///< those of other branches' signals
    std::vector<Fact> facts;          ///< oldest first
    RunIndex first_news;              ///< what is confirmed before this run belongs to the past, and is never told
};

/// Moves a signal to a stage, if it can go there from where it is.
void move_to(Signal& signal, Stage stage, RunIndex run, const Timeline& timeline);

/// Notes that a signal was told, perhaps by another clone and before this one was sure of it.
void add_announcement(Signal& signal, const Event& told);

/// Withdraws a signal at any stage.
void withdraw(Signal& signal, RunIndex run, const Timeline& timeline);

/// Once the runs have been judged again for a signal that was withdrawn on `run`, leaves it the events that it had
/// `before`, and only the outcome of those since.
void keep_outcome(Signal& signal, const std::vector<Event>& before, RunIndex run, const Timeline& timeline);

/// What holds of a signal under any of its ids.
[[nodiscard]] std::optional<Decision> decision_on(const Signal& signal, std::span<const Fact> facts);

/// A signal has recovered once none of its episodes stands.
void review(Signal& signal, const Timeline& timeline);

/// Whether a signal is yet to be told at a run. A regression stays due for as long as it stands. That a series is
/// unstable is only listed.
[[nodiscard]] bool is_news(const Signal& signal, RunIndex run);

/// Whether a signal still asks for attention at a run. Otherwise it has recovered, been decided, or become the new
/// normal: an improvement after a week of runs, and a regression that nobody acted on after `settle_after`.
[[nodiscard]] bool is_open(const Signal& signal, RunIndex run, const Context& context);

} // namespace regress::signals
