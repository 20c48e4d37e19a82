#include "analysis/nightly/modes.h"

#include "analysis/levels/grounds.h"
#include "signals/life_cycle.h"
#include "signals/matching.h"

namespace regress::analysis {
namespace {

// A series that has not stayed at a level for three weeks of nights has left it.
constexpr std::size_t mode_memory = 20;

/// A step's two levels on its series' scale, and the stay at the new one that reaches the newest result.
struct CurrentStay {
    double before = 0;
    double after = 0;
    ResultIndex first;
    std::size_t results = 0;
};

CurrentStay stay_of(const Change& step, const Segmentation& series) {
    CurrentStay stay{.before = series.scale.to(step.episode.move.before),
                     .after = series.scale.to(step.episode.move.after),
                     .first = ResultIndex(series.values.size())};
    while (stay.first > step.first &&
           (series.values[stay.first - 1] - stay.before) / (stay.after - stay.before) > 0.5) {
        --stay.first;
        ++stay.results;
    }
    return stay;
}

/// Whether a step ends a level that nobody had come to count on, by going back to the one before it and no further.
bool only_returns(const Episode& episode) {
    const auto& ends = episode.grounds.ends;
    if (!ends || ends->results >= signals::runs_to_count_on) {
        return false;
    }
    Episode earlier = episode;
    earlier.move = {.before = ends->before, .after = episode.move.before, .worse = !episode.move.worse};
    return signals::only_undoes(episode, earlier);
}

/// Whether the newest result or two lie far beyond a step's new level. They may be all that the detector saw, and if
/// they last, the two steps are told together.
bool is_still_moving(const CurrentStay& stay, double noise, std::span<const double> values) {
    const double size = stay.after - stay.before;
    const double least = std::max({stats::visible_size, std::abs(size) / 2, 3 * noise});
    std::size_t beyond = 0;
    while (beyond < values.size() &&
           (values[values.size() - 1 - beyond] - stay.after) * std::copysign(1, size) > least) {
        ++beyond;
    }
    return beyond > 0 && beyond < stats::least_level;
}

/// The results since a step. Of a large one, only those that show it count, since a reader would see the others.
std::size_t results_since(const Change& step, const CurrentStay& stay, const Segmentation& series) {
    const auto own = std::span(series.values).subspan(step.first, step.episode.grounds.results);
    const auto showing = std::ranges::count_if(own, [&](double value) {
        return step.episode.move_size() <= stats::large_size ||
               (value - stay.before) / (stay.after - stay.before) > 0.5;
    });
    return std::max(stay.results, static_cast<std::size_t>(showing));
}

/// The results that a step needs before it is a level at all.
std::size_t results_to_show(const Change& step, const CurrentStay& stay, const Segmentation& series) {
    // So far out, three results are no accident of the noise.
    constexpr double clear_z = 5;
    const auto& episode = step.episode;
    // Further trials rule out a spike, and a series with no past has no levels yet. Then the detector alone decides.
    const bool is_repeated = series.results.back().trials >= stats::least_level;
    if ((is_repeated || step.first < stats::least_level) &&
        visits_before(series, step.first, stay.before, stay.after).count == 0) {
        return 1;
    }
    // A large figure that the results alone do not show may rest on a burst. But in a pool they never show one alone.
    const bool may_be_burst = episode.move_size() > stats::large_size && !step.is_stay &&
                              episode.move_size() < clear_z * episode.noise &&
                              std::ranges::all_of(series.offsets, [](double offset) { return offset == 0; });
    return may_be_burst ? stats::settled_stay : stats::least_level;
}

/// For a large step. In a series that keeps flipping, one that the results alone do not show is likely one more visit.
std::size_t longest_wait(const Change& step, const stats::Visits& visits) {
    return step.is_stay || !visits.is_habit() ? stats::settled_stay : stats::long_stay;
}

/// The results after which a stay in a mode is told.
std::size_t patience_for(const Change& step, const stats::Visits& visits) {
    const auto& episode = step.episode;
    auto patience = visits.longest + 1;
    // The next stay is often longer than the few so far. Only a loss opens an issue, so only that waits for more.
    if (episode.move.worse) {
        patience = std::max(patience, visits.is_habit() ? stats::long_stay : signals::runs_to_count_on);
    }
    // Waiting does harm with the size of a change.
    return std::min(patience, episode.move_size() > stats::large_size ? longest_wait(step, visits) : stats::long_stay);
}

} // namespace

Permanence permanence_of(const Change& step, const Segmentation& series) {
    // Noise seldom keeps results this far out.
    constexpr double plain_z = 4;
    const auto& episode = step.episode;
    if (only_returns(episode)) {
        return Permanence::returning;
    }
    const auto stay = stay_of(step, series);
    const bool is_young = results_since(step, stay, series) < results_to_show(step, stay, series) ||
                          is_still_moving(stay, episode.noise, series.values);
    // A count may have no noise, and then one result shows a change.
    if (is_young && !is_countable(*episode.key)) {
        return Permanence::young;
    }
    const auto visits = visits_before(series, stay.first, stay.before, stay.after);
    if (episode.move_size() > std::max(stats::large_size, plain_z * episode.noise) &&
        stay.results >= longest_wait(step, visits)) {
        return Permanence::overdue;
    }
    if (!visits_before(series, step.first, stay.before, stay.after, mode_memory).is_mode()) {
        return Permanence::lasting;
    }
    if (stay.results == 0) {
        return Permanence::over;
    }
    return stay.results >= patience_for(step, visits) ? Permanence::lasting : Permanence::waiting;
}

std::optional<Episode> instability_in(const Change& step, const Segmentation& series) {
    // Fewer results than make two levels are only spikes.
    constexpr std::size_t least_visited = 2 * stats::least_level;
    constexpr double least_size = 0.05;
    // Nearer levels would be mere noise.
    constexpr double apart_z = 5;
    const auto recent = std::span(series.values).last(std::min(series.values.size(), stats::visit_memory));
    const auto stay = stay_of(step, series);
    const auto visits = visits_before(series, stay.first, stay.before, stay.after);
    if (!visits.is_habit() || !visits.is_mode() || visits.results < least_visited ||
        std::abs(stay.after - stay.before) < std::max(least_size, apart_z * stats::calm_scatter_of(recent))) {
        return std::nullopt;
    }
    auto episode = step.episode;
    episode.kind = Kind::unstable;
    // It is told from the better level to the worse, whichever the series is at.
    if (!episode.move.worse) {
        episode.move = move_between(episode.move.after, episode.move.before, series.policy.better);
    }
    episode.move.interval.reset();
    episode.now = episode.move.after;
    episode.is_slight = false;
    episode.grounds.ends.reset();
    episode.grounds.visits = visits.count;
    episode.grounds.longest_visit = visits.longest;
    return episode;
}

} // namespace regress::analysis
