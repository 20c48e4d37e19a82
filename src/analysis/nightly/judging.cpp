#include "analysis/nightly/judging.h"

#include "analysis/nightly/follow.h"
#include "analysis/nightly/sightings.h"
#include "signals/cause.h"
#include "signals/grouping.h"

#include <unordered_map>

namespace regress::analysis {
namespace {

/// A run's results by their keys' serials; null for a series that has none.
using Reported = std::vector<const Point*>;

const Point* point_of(Key key, const Reported& reported) {
    return key->serial < reported.size() ? reported[key->serial] : nullptr;
}

/// The standing changes of level that the environment made.
std::unordered_multimap<Key, const Episode*> moves_of_environment(std::span<const Signal> signals) {
    std::unordered_multimap<Key, const Episode*> moves;
    for (const auto& signal : signals) {
        if (!signal.certain || signal.recorded_cause != Cause::environment ||
            signals::cause_of(signal) != Cause::environment) {
            continue;
        }
        for (const auto& episode : signal.episodes) {
            if (episode.is_of_level() && episode.stands()) {
                moves.emplace(episode.key, &episode);
            }
        }
    }
    return moves;
}

/// A faster machine mends no regression.
double excuse_for(const Episode& episode, const std::unordered_multimap<Key, const Episode*>& of_environment) {
    double factor = 1;
    for (auto [at, end] = of_environment.equal_range(episode.key); at != end; ++at) {
        const auto& later = *at->second;
        if (later.onset_run > episode.onset_run && later.move.after > 0) {
            factor *= 1 + later.move.change.value_or(0);
        }
    }
    return factor;
}

void follow_all(std::vector<Signal>& signals, const Monitor& monitor, RunIndex run, const Reported& reported,
                const Evidence& evidence) {
    const auto& timeline = evidence.context.timeline;
    const auto of_environment = moves_of_environment(signals);
    for (auto& signal : signals) {
        if (!signal.certain || signal.stage() == Stage::recovered) {
            continue;
        }
        const bool is_open = signals::is_open(signal, run, evidence.context);
        for (auto& episode : signal.episodes) {
            const auto* point = point_of(episode.key, reported);
            if (!episode.stands() || run < episode.end_run || point == nullptr || !monitor.watches(episode.key)) {
                continue;
            }
            // A history has ever more settled signals, which are not measured and stored again for mere noise.
            if (!is_open && point->status == Status::ok && is_steady(episode, point->value)) {
                continue;
            }
            follow(episode,
                   {.results = evidence.results,
                    .run = run,
                    .origins = monitor.origins_of(episode.key, timeline),
                    .policy = evidence.settings.policy(*episode.key),
                    .excused = signal.recorded_cause == Cause::environment ? 1 : excuse_for(episode, of_environment)});
        }
        signals::review(signal, timeline);
    }
}

/// The results of a run that only measure an old commit again.
bool is_result_rerun(Key key, RunIndex run, const Evidence& evidence) {
    const auto& timeline = evidence.context.timeline;
    const auto commit = timeline.first_of_commit(run);
    const auto last = evidence.results(key, commit, run - 1, 1);
    if (last.empty() || timeline.first_of_commit(last[0].run) == commit) {
        return false;
    }
    std::vector<RunIndex> runs;
    for (const auto& point : evidence.results(key, commit, run - 1, SIZE_MAX)) {
        runs.push_back(point.run);
    }
    return is_rerun(run, runs, timeline);
}

} // namespace

std::vector<Sighting> watch_run(Monitor& monitor, RunIndex run, std::span<const Result> results,
                                const Evidence& evidence) {
    const auto& timeline = evidence.context.timeline;
    bool has_moved_on = false; // to another commit, since this one was first measured
    for (auto other = run; other > timeline.first_of_commit(run) && !has_moved_on; --other) {
        has_moved_on = timeline.first_of_commit(other) != timeline.first_of_commit(run);
    }
    if (!has_moved_on) {
        return monitor.advance(timeline, run, results);
    }
    std::vector<Result> fresh(results.begin(), results.end());
    std::erase_if(fresh, [&](const Result& result) { return is_result_rerun(result.key, run, evidence); });
    return monitor.advance(timeline, run, fresh);
}

void judge_run(std::vector<Signal>& signals, Monitor& monitor, RunIndex run, std::span<const Result> results,
               const Evidence& evidence) {
    Reported reported;
    for (const auto& result : results) {
        reported.resize(std::max(reported.size(), result.key->serial + 1));
        reported[result.key->serial] = &result.point;
    }
    auto findings = findings_of(watch_run(monitor, run, results, evidence), signals, monitor, run, evidence);
    signals::group(
        signals, std::move(findings), run, [&](Key key) { return point_of(key, reported) != nullptr; },
        evidence.context);
    follow_all(signals, monitor, run, reported, evidence);
}

} // namespace regress::analysis
