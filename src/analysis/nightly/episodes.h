#pragma once

#include "config/settings.h"
#include "model/episode.h"
#include "model/history.h"

#include <functional>

/// The figures of an episode, from the results alone. The detector says only where to look, so a fault of its model can
/// make a signal late or needless, but never make up a number.
namespace regress::analysis {

/// A series' newest results in the runs from `first` to `last`: at most `most`, oldest first, and all with a value.
using Results = std::function<std::vector<Point>(Key key, std::size_t first, std::size_t last, std::size_t most)>;
[[nodiscard]] Results results_in(const History& history);

/// The kind of machine that a run had; empty where there is only one.
using KindOf = std::function<std::uint32_t(std::size_t run)>;

/// The results on either side of a change. In a pool they are those of one kind of machine that ran on both sides, or
/// all if none did.
struct Sides {
    std::vector<Point> before;
    std::vector<Point> after;
};
[[nodiscard]] Sides sides_of(std::vector<Point> before, std::vector<Point> after, const KindOf& kind_of);

[[nodiscard]] double median_of(std::span<const Point> points);

/// Sets an episode's move, from the medians of the two sides or for a jump in noise from their scatter. Neither side
/// may be empty.
void measure(Episode& episode, const Sides& sides, Better better);

/// Whether the results show a move that the model expects to be of this size, with up as worse: it goes that way,
/// matters, and is either plain or near what was expected.
[[nodiscard]] bool is_shown(const Episode& episode, double expected, const config::Policy& policy);

/// What an episode is measured with on one run.
struct Gauging {
    const Results& results;
    std::size_t run = 0;
    config::Policy policy;
    KindOf kind_of;
};

/// Measures an episode whose runs are set, and moves them to the series' own results. Its level began at
/// `baseline_run`. Says whether there are results on both sides, and they place it there.
bool measure_young(Episode& episode, std::size_t baseline_run, const Gauging& gauging);

/// Sets where a series is now, and ends its episode once its newest results keep no part of the change that matters.
/// `excused` is a factor by which the environment has moved it since.
void follow(Episode& episode, const Gauging& gauging, double excused);

} // namespace regress::analysis
