#include "analysis/nightly/modes.h"

#include "analysis/levels/grounds.h"
#include "signals/life_cycle.h"
#include "signals/matching.h"

#include <cstdlib>
#include <numbers>

namespace regress::analysis {
namespace {
double P(const char* n, double d) {
    const char* v = std::getenv(n);
    return v ? std::atof(v) : d;
}

// Below this size a series' ordinary noise reaches the new level, and the detector has allowed for that.
const double least_mode_gap = P("GAP", 0.03);

/// The stay at a step's new level that reaches the newest result, and the visits before it.
struct CurrentStay {
    std::size_t results = 0;
    stats::Visits visits;
};

CurrentStay stay_of(const Change& step, const Segmentation& series) {
    const double before = series.scale.to(step.episode.move.before);
    const double after = series.scale.to(step.episode.move.after);
    auto first = ResultIndex(series.values.size());
    while (first > step.first && (series.values[first - 1] - before) / (after - before) > 0.5) {
        --first;
    }
    return {series.values.size() - first, visits_before(series, first, before, after)};
}

bool only_returns(const Episode& episode) {
    const auto& ends = episode.grounds.ends;
    if (!ends || ends->results >= signals::runs_to_count_on) {
        return false;
    }
    Episode earlier = episode;
    earlier.move = {.before = ends->before, .after = episode.move.before, .worse = !episode.move.worse};
    return signals::only_undoes(episode, earlier);
}

} // namespace

Standing standing_of(const Change& step, const Segmentation& series) {
    const auto& episode = step.episode;
    if (only_returns(episode)) {
        return Standing::returning;
    }
    if (episode.move_size() < least_mode_gap) {
        return Standing::lasting;
    }
    const auto [results, visits] = stay_of(step, series);
    if (visits.count == 0) {
        return Standing::lasting;
    }
    if (results == 0) {
        return Standing::over;
    }
    // Each visit has had the same chance to last so long. Waiting does harm with the square of the size.
    const double by_chance = stats::real(visits.count) * stats::chance_of_lasting(visits, results);
    const double tolerated = P("TOL", 0.01) * std::pow(episode.move_size() / 0.1, P("POW", 0));
    const bool has_outlasted =
        results > visits.longest && (by_chance <= tolerated || stats::real(results) >= P("CAP", 9));
    return has_outlasted ? Standing::lasting : Standing::waiting;
}

std::optional<Episode> instability_in(const Change& step, const Segmentation& series) {
    // Fewer results than make two levels are only spikes.
    constexpr std::size_t least_visited = 2 * stats::least_level;
    constexpr double least_size = 0.05;
    const auto [results, visits] = stay_of(step, series);
    if (visits.count < 2 || visits.results < least_visited || step.episode.move_size() < least_size) {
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
