#include "analysis/nightly/review.h"

#include "analysis/levels/samples.h"

namespace regress::analysis {
namespace {

/// The change was established on more results than are left, so it is enough that these keep half of it.
bool is_level_shown(const Episode& episode, RunIndex run, const Evidence& evidence) {
    const auto policy = evidence.settings.policy(*episode.key);
    const auto crossing = crossing_of(
        episode.key, episode.start_run, episode.kind == Kind::drift ? episode.end_run : episode.onset_run,
        std::min(run, episode.back_run.value_or(run)), evidence.results, {evidence.context.timeline}, policy);
    if (!crossing) {
        return false;
    }
    const double left = distance(crossing->move.before, crossing->move.after);
    return std::abs(left) >= policy.min_effect / 2 && left / distance(episode.move.before, episode.move.after) >= 0.5;
}

bool is_borne_out(const Episode& episode, RunIndex run, const Evidence& evidence) {
    if (episode.start_run >= std::min(episode.onset_run, run)) {
        return false;
    }
    if (has_stopped(episode.kind)) {
        const auto last = evidence.results(episode.key, {}, run, 1);
        return !last.empty() && last[0].run <= episode.start_run;
    }
    return episode.is_of_level() && is_level_shown(episode, run, evidence);
}

} // namespace

bool keep_borne_out(Signal& signal, RunIndex run, const Evidence& evidence) {
    const auto holds = [&](const Episode& episode) { return is_borne_out(episode, run, evidence); };
    if (!signal.certain || std::ranges::none_of(signal.episodes, holds)) {
        return false;
    }
    // One whose past has been pruned cannot be checked.
    const auto is_pruned = [](const Episode& episode) { return episode.onset_run == 0; };
    std::erase_if(signal.episodes, [&](const Episode& episode) { return !is_pruned(episode) && !holds(episode); });
    for (const auto& [info, place] : {std::pair(&signal.start, signal.start_run), {&signal.end, signal.end_run}}) {
        const auto& now = evidence.context.timeline.runs()[place];
        *info = info->commit == now.commit && info->id == now.id ? *info : now;
    }
    return true;
}

} // namespace regress::analysis
