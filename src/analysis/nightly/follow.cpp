#include "analysis/nightly/follow.h"

namespace regress::analysis {
namespace {

/// The newest results, with today's figure for the host that the episode's own figures are of.
struct Recent {
    Segmentation series;
    ResultIndex first; ///< since the change
    stats::Host host;

    [[nodiscard]] std::size_t count() const { return series.results.size() - first; }

    /// Of the result that is `age` older than the newest.
    [[nodiscard]] double figure(std::size_t age) const {
        return series.figure_of(series.values[series.newest() - age], offset_of(series, host));
    }
};

Recent recent_of(const Episode& episode, const Observation& observation) {
    const auto& origins = observation.origins;
    // Hosts must come and go a few times for their offsets to show.
    const bool has_hosts = origins.kind_of || origins.timeline.host(observation.run) != 0;
    const auto points =
        observation.results(episode.key, {}, observation.run, (has_hosts ? 4 : 2) * stats::level_results);
    const Proposal own{.kind = episode.kind,
                       .start_run = episode.start_run,
                       .onset_run = episode.onset_run,
                       .end_run = episode.end_run,
                       .expected = episode.move_size() * (episode.move.worse ? 1 : -1),
                       .is_told = true,
                       .may_be_young = true};
    Recent recent{segment(episode.key, points, origins, {&own, episode.is_of_level() ? 1U : 0U}, observation.policy)};
    recent.first = recent.series.first_from(episode.onset_run);
    recent.host = origins.host_at(episode.base_run);
    return recent;
}

void follow_level(Episode& episode, const Recent& recent, const Observation& observation) {
    const auto today = today_of(recent.series, recent.first, recent.host);
    episode.now = today.figure;
    auto& back = episode.grounds.results_back;
    back = 0;
    while (back < std::min(recent.count(), stats::least_level) &&
           share_kept(episode.move, recent.figure(back) / observation.excused) < 0.5) {
        ++back;
    }
    // A faint change takes more results to tell its two levels apart, so what is left must be beyond their error.
    const double left = std::abs(distance(episode.move.before, today.figure / observation.excused));
    const double kept = share_kept(episode.move, today.figure / observation.excused);
    const double error = stats::median_error * episode.noise / std::sqrt(stats::real(today.results));
    const double matters = std::max(observation.policy.min_effect, 2 * error + episode.error);
    if (recent.count() > stats::least_level && back == stats::least_level &&
        (kept <= 0 || (kept < 0.5 && left < matters))) {
        episode.back_run = observation.run;
    }
}

/// What is left once the earlier host is back is a change of its own.
bool has_host_left(const Episode& episode, const Recent& recent, const Observation& observation) {
    const auto newest = std::span(recent.series.hosts).last(std::min(recent.count(), stats::least_level));
    return recent.host != observation.origins.host_at(episode.onset_run) &&
           std::ranges::count(newest, recent.host) == stats::least_level;
}

bool has_calmed(Episode& episode, const Recent& recent) {
    // Noise is known to about a fifth from a dozen results.
    constexpr double as_before = 1.3;
    const auto count = std::min(recent.count(), stats::level_results);
    episode.now = stats::scatter_of(std::span(recent.series.values).last(count));
    return count == stats::level_results && *episode.now < as_before * episode.move.before;
}

/// It has stayed at one of its two levels for twice as long as makes a level.
bool has_settled(const Episode& episode, const Recent& recent) {
    constexpr std::size_t wanted = 2 * stats::long_stay;
    const auto is_away = [&](std::size_t age) { return share_kept(episode.move, recent.figure(age)) > 0.5; };
    for (std::size_t age = 1; age < wanted; ++age) {
        if (age >= recent.count() || is_away(age) != is_away(0)) {
            return false;
        }
    }
    return true;
}

/// A benchmark that had stopped has a result again, or one past its budget has had two within it.
bool has_lapse_ended(Episode& episode, const Observation& observation) {
    const auto points = observation.results(episode.key, episode.onset_run, observation.run, 3);
    if (episode.kind != Kind::budget || points.empty()) {
        return !points.empty();
    }
    episode.now = points.back().value;
    const auto& policy = observation.policy;
    return points.size() > 2 && std::none_of(points.begin() + 1, points.end(), [&](const Point& point) {
               return move_between(policy.budget.value_or(point.value), point.value, policy.better).worse;
           });
}

} // namespace

void follow(Episode& episode, const Observation& observation) {
    if (is_lapse(episode.kind)) {
        if (has_lapse_ended(episode, observation)) {
            episode.back_run = observation.run;
        }
        return;
    }
    const auto recent = recent_of(episode, observation);
    if (recent.count() == 0) {
        return;
    }
    if (episode.is_of_level()) {
        follow_level(episode, recent, observation);
        if (episode.grounds.follows_host && has_host_left(episode, recent, observation)) {
            episode.back_run = observation.run;
        }
    } else if (episode.kind == Kind::variance ? has_calmed(episode, recent) : has_settled(episode, recent)) {
        episode.back_run = observation.run;
    }
}

bool is_steady(const Episode& episode, double newest) {
    // A reader would see a larger lag in the chart, however noisy.
    constexpr double largest_lag = 0.05;
    return episode.is_of_level() && episode.now && share_kept(episode.move, newest) >= 0.5 &&
           std::abs(distance(*episode.now, newest)) <= std::min(3 * episode.noise, largest_lag);
}

} // namespace regress::analysis
