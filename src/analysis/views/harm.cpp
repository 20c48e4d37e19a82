#include "analysis/views/harm.h"

#include "model/runs.h"

#include <cmath>
#include <numbers>

namespace regress::analysis {
namespace {

// A benchmark that fails is as bad as one that takes three times as long, and a move from 0 as bad as a doubling.
constexpr double failure_size = 1.1;
constexpr double size_from_zero = std::numbers::ln2;

// One that stops reporting was mostly removed on purpose.
constexpr double missing_size = 0.01;

// By default a signal becomes the new normal at this age.
constexpr double days_to_halve = 30;

/// As a logarithm. A change that has grown since has had another cause, so it counts as it came.
double size_left(const Episode& episode) {
    const auto& move = episode.move;
    const double after = episode.has_shrunk() ? episode.now.value_or(move.after) : move.after;
    switch (episode.kind) {
    case Kind::failure:
        return failure_size;
    case Kind::missing:
        return missing_size;
    case Kind::variance:
        return move.after - move.before;
    default:
        return move.change ? std::abs(distance(move.before, after)) : size_from_zero;
    }
}

} // namespace

std::set<Key> retired_series(std::span<const Signal> signals) {
    std::set<Key> retired;
    for (const auto& signal : signals) {
        for (const auto& episode : signal.episodes) {
            if (signal.certain && episode.kind == Kind::missing && episode.stands()) {
                retired.insert(episode.key);
            }
        }
    }
    return retired;
}

void rank_episodes(ListedSignal& signal, const std::function<bool(const Episode&)>& is_moot) {
    auto& episodes = signal.episodes;
    const auto past = std::stable_partition(episodes.begin(), episodes.end(), [&](const Episode& one) {
        const bool is_undone = one.has_shrunk() && share_kept(one.move, one.now.value_or(one.move.after)) <= 0;
        return one.stands() && !is_undone && !is_moot(one);
    });
    signal.current = static_cast<std::size_t>(past - episodes.begin());
    // A move from 0 has no relative size, and must not hide one that has.
    std::ranges::stable_sort(episodes.begin(), past, std::greater{},
                             [](const Episode& one) { return std::pair(one.move.change.has_value(), size_left(one)); });
    std::ranges::stable_sort(past, episodes.end(), std::greater{}, [](const Episode& one) {
        return std::pair(one.move.change.has_value(), one.move_size());
    });
}

bool is_return(const Episode& episode, const Results& results) {
    // A median of this many passes over a spell of up to a dozen results.
    constexpr std::size_t usual_results = 25;
    if (!episode.is_of_level() || episode.move.worse) {
        return false;
    }
    const auto earlier = results(episode.key, 0, episode.start_run, usual_results);
    return !earlier.empty() && share_kept(episode.move, median_of(earlier)) > 0.5;
}

double harm_of(const ListedSignal& signal, const RunInfo& newest, std::size_t newest_run) {
    double size = 0;
    for (const auto& episode : std::span(signal.episodes).first(signal.current)) {
        size = std::hypot(size, size_left(episode));
    }
    // Runs without dates are taken to be a day apart.
    constexpr double day = 86400;
    const double days = has_date(newest) && has_date(signal.end)
                            ? (newest.time.value_or(0) - signal.end.time.value_or(0)) / day
                            : static_cast<double>(newest_run) - static_cast<double>(signal.end_run);
    return size * signal.probability() * std::exp2(-std::max(0.0, days) / days_to_halve);
}

} // namespace regress::analysis
