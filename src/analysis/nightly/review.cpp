#include "analysis/nightly/review.h"

namespace regress::analysis {
namespace {

/// The change was established on more results than are left, so it is enough that these keep half of it: the nearest
/// three on each side, which pass over a spike, or for a faint change the nearest dozen.
bool is_level_shown(const Episode& episode, std::size_t run, const Results& results) {
    const auto last = std::min(run, episode.back_run.value_or(run));
    const auto after =
        results(episode.key, episode.kind == Kind::drift ? episode.end_run : episode.onset_run, last, SIZE_MAX);
    return std::ranges::any_of(std::array<std::size_t, 2>{3, 12}, [&](std::size_t most) {
        const auto before = results(episode.key, 0, episode.start_run, most);
        return !before.empty() && !after.empty() &&
               distance(median_of(before), median_of(std::span(after).first(std::min(most, after.size())))) /
                       distance(episode.move.before, episode.move.after) >=
                   0.5;
    });
}

bool is_borne_out(const Episode& episode, std::size_t run, const Results& results) {
    if (episode.start_run >= std::min(episode.onset_run, run)) {
        return false;
    }
    if (episode.kind == Kind::missing || episode.kind == Kind::failure) {
        const auto last = results(episode.key, 0, run, 1);
        return !last.empty() && last[0].run <= episode.start_run;
    }
    return episode.is_of_level() && is_level_shown(episode, run, results);
}

} // namespace

bool keep_borne_out(Signal& signal, std::size_t run, const Evidence& evidence) {
    const auto holds = [&](const Episode& episode) { return is_borne_out(episode, run, evidence.results); };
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
