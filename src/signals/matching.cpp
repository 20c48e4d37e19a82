#include "signals/matching.h"

#include <cmath>

namespace regress::signals {
namespace {

// The slowest drift that is noticed at all adds up to another piece in about this many runs.
constexpr std::size_t drift_reach = 48;

struct Range {
    double start = 0;
    double end = 0;

    [[nodiscard]] double width() const { return end - start; }
    [[nodiscard]] double overlap(const Range& other) const {
        return std::min(end, other.end) - std::max(start, other.start);
    }
};

/// A budget may be broken from the very first run, which leaves its range empty.
template <typename Change>
Range runs_of(const Change& change) {
    return {static_cast<double>(change.start_run), static_cast<double>(std::max(change.end_run, change.start_run + 1))};
}

/// Machines measure a commit at different times, so ranges are compared by where their commits first came. A range
/// that does not lead from one commit to a later one has only its runs.
template <typename One, typename Other>
std::pair<Range, Range> ranges_of(const One& one, const Other& other, const Timeline& timeline) {
    const auto commits_of = [&](const auto& change) {
        return Range{static_cast<double>(timeline.first_of_commit(change.start_run)),
                     static_cast<double>(timeline.first_of_commit(change.end_run))};
    };
    const std::pair commits(commits_of(one), commits_of(other));
    return commits.first.width() > 0 && commits.second.width() > 0 ? commits : std::pair(runs_of(one), runs_of(other));
}

bool are_alike(const Episode& one, const Episode& other) {
    return one.move.worse == other.move.worse && (one.kind == other.kind || (one.is_of_level() && other.is_of_level()));
}

/// One piece is too short to show the noise well. And in a series that is known to drift, a step's sides also differ by
/// what the drift added between them.
bool is_next_piece(const Episode& known, const Episode& episode) {
    // However noisy the series, a step of this size is worth a signal of its own.
    constexpr double large_step = 0.1;
    const double slight = (known.kind == Kind::drift ? 6 : 4) * std::max(known.noise, episode.noise);
    // A piece that starts far past the end of the last has such a step between them.
    const bool follows_cliff = share_kept(known.move, episode.move.before) > 1 &&
                               std::abs(distance(known.move.after, episode.move.before)) > large_step + slight;
    return !follows_cliff && (episode.is_slight || episode.move_size() < std::min(slight, large_step));
}

} // namespace

bool is_same_step(const Episode& known, const Episode& episode) {
    return known.kind != Kind::drift && episode.kind != Kind::drift && runs_of(known).overlap(runs_of(episode)) > 0;
}

bool is_same_episode(const Episode& known, const Episode& episode) {
    if (known.key != episode.key || !are_alike(known, episode) ||
        (known.back_run && *known.back_run <= episode.onset_run)) {
        return false;
    }
    // Once the old host has measured the new level too, the host is no longer what it is about.
    if (known.grounds.follows_host && !episode.grounds.follows_host && known.onset_run != episode.onset_run) {
        return false;
    }
    return known.kind == Kind::unstable || is_same_step(known, episode) || known.onset_run == episode.onset_run ||
           (known.is_slight && is_next_piece(known, episode) && episode.start_run < known.end_run + drift_reach &&
            known.start_run < episode.end_run);
}

bool is_same_cause(const Signal& signal, const Finding& finding, const Timeline& timeline) {
    const auto& episode = finding.episode;
    if (signal.stage() == Stage::recovered || !are_alike(signal.episodes[0], episode)) {
        return false;
    }
    const auto [ours, theirs] = ranges_of(signal, episode, timeline);
    const bool is_environment = signal.recorded_cause == Cause::environment;
    // A plain step hides in no drift, and a commit in no change of environment.
    if (ours.overlap(theirs) <= 0 ||
        (signal.kind == Kind::drift && episode.kind != Kind::drift && !(episode.is_slight && finding.suite_wide)) ||
        (is_environment ? finding.recorded_cause != Cause::environment : episode.grounds.has_new_version)) {
        return false;
    }
    // Where a plain step came in parts, its cause is that of the main part.
    const auto [same, main] =
        ranges_of(signal, Episode{.start_run = finding.previous_run, .end_run = episode.onset_run}, timeline);
    if (episode.kind == Kind::step && !episode.is_slight && same.overlap(main) <= 0) {
        return false;
    }
    const bool is_its_suite = signal.suite_wide && hardware_of(*signal.episodes[0].key) == hardware_of(*episode.key);
    return is_its_suite || std::ranges::any_of(signal.episodes, [&](const Episode& other) {
               const auto [one, two] = ranges_of(other, episode, timeline);
               return (other.key->benchmark == episode.key->benchmark && other.key->metric == episode.key->metric) ||
                      3 * one.overlap(two) >= std::max(one.width(), two.width());
           });
}

bool ranges_overlap(const Signal& one, const Signal& other, const Timeline& timeline) {
    const auto [ours, theirs] = ranges_of(one, other, timeline);
    return ours.overlap(theirs) > 0;
}

bool only_undoes(const Episode& later, const Episode& earlier) {
    const double beyond =
        distance(earlier.move.before, later.move.after) * (later.move.after > later.move.before ? 1 : -1);
    constexpr double least_news = 0.01;
    return later.move.worse != earlier.move.worse &&
           beyond < std::max(2.5 * std::hypot(earlier.error, later.error), least_news);
}

void narrow(Signal& signal, const Episode& episode, const Timeline& timeline) {
    const auto [ours, theirs] = ranges_of(signal, episode, timeline);
    // The environment stays that of the machine which showed the change first.
    const auto move_end = [&](RunIndex& run, RunInfo& info, double place) {
        run = RunIndex(static_cast<std::size_t>(place));
        auto environment = std::move(info.environment);
        info = timeline.runs()[run];
        info.environment = std::move(environment);
    };
    // Two runs of one commit are no place for a change that the code made.
    const bool loses_commits = signal.recorded_cause == Cause::code &&
                               timeline.first_of_commit(episode.start_run) == timeline.first_of_commit(episode.end_run);
    if (!loses_commits && ours.overlap(theirs) > 0 && ours.overlap(theirs) < ours.width()) {
        // A signal keeps its start even when that run has been pruned.
        if (theirs.start > ours.start) {
            move_end(signal.start_run, signal.start, theirs.start);
        }
        move_end(signal.end_run, signal.end, std::min(ours.end, theirs.end));
        if (signal.start_run >= signal.end_run) {
            signal.start_run = RunIndex(static_cast<std::size_t>(ours.start));
        }
        signal.onset_run = std::clamp(signal.onset_run, signal.start_run + 1, signal.end_run);
    }
}

} // namespace regress::signals
