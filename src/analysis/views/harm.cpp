#include "analysis/views/harm.h"

#include "model/runs.h"

#include <cmath>
#include <numbers>

namespace regress::analysis {
namespace {

// A benchmark that fails is as bad as one that takes three times as long, and a move from 0 as bad as a doubling.
constexpr double failure_size = 1.1;
constexpr double size_from_zero = std::numbers::ln2;

// One that stops reporting was mostly removed on purpose, and one that is unstable has lost nothing yet.
constexpr double slight_size = 0.01;

// By default a signal becomes the new normal at this age.
constexpr double days_to_halve = 30;

/// As a logarithm. What has come on top of a change belongs to another signal, and the end of a short level counts only
/// for what it takes beyond the level before that.
double size_left(const Episode& episode) {
    const auto& move = episode.move;
    switch (episode.kind) {
    case Kind::failure:
        return failure_size;
    case Kind::missing:
    case Kind::unstable:
        return slight_size;
    case Kind::variance:
        return move.after - move.before;
    default:
        break;
    }
    if (!move.change) {
        return size_from_zero;
    }
    const double kept = episode.is_of_level() ? std::min(1.0, episode.share_left()) : 1;
    const double regained = episode.grounds.ends ? share_kept(move, episode.grounds.ends->before) : 0;
    return std::max(0.0, kept - regained) * episode.move_size();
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

void rank_episodes(SignalView& signal, const std::set<Key>& retired) {
    auto& episodes = signal.episodes;
    const auto past = std::stable_partition(episodes.begin(), episodes.end(), [&](const Episode& episode) {
        return episode.stands() && !episode.is_undone() &&
               (episode.kind == Kind::missing || !retired.contains(episode.key));
    });
    signal.current = static_cast<std::size_t>(past - episodes.begin());
    // A move from 0 has no relative size, and must not hide one that has.
    std::ranges::stable_sort(episodes.begin(), past, std::greater{}, [](const Episode& episode) {
        return std::tuple(episode.move.change.has_value(), size_left(episode), episode.move_size());
    });
    std::ranges::stable_sort(past, episodes.end(), std::greater{}, [](const Episode& episode) {
        return std::pair(episode.move.change.has_value(), episode.move_size());
    });
}

double harm_of(const SignalView& signal, const RunInfo& newest, RunIndex newest_run) {
    double size = 0;
    for (const auto& episode : std::span(signal.episodes).first(signal.current)) {
        size = std::hypot(size, size_left(episode));
    }
    // Runs without dates are taken to be a day apart.
    constexpr double day = 86400;
    const double days = has_date(newest) && has_date(signal.end)
                            ? (newest.time.value_or(0) - signal.end.time.value_or(0)) / day
                            : static_cast<double>(newest_run.value()) - static_cast<double>(signal.end_run.value());
    return size * signal.probability() * std::exp2(-std::max(0.0, days) / days_to_halve);
}

} // namespace regress::analysis
