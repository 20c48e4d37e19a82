#include "analysis/nightly/episodes.h"

#include "stats/effects.h"
#include "stats/robust.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <unordered_map>

namespace regress::analysis {
namespace {

using stats::real;

// A dozen results pin a level down, and are recent enough to be the level that people have in mind.
constexpr std::size_t level_results = 12;

// The fewest whose median passes over a spike.
constexpr std::size_t newest_results = 3;

// A median of many results has this many times the standard error of their mean.
constexpr double median_error = 1.2533;

/// A pool needs more runs for as many of one kind.
std::size_t results_wanted(const Gauging& gauging) {
    return gauging.kind_of ? 3 * level_results : level_results;
}

std::span<const Point> last_of(std::span<const Point> points, std::size_t most) {
    return points.last(std::min(most, points.size()));
}

/// The noise from one result to the next, which steps barely touch.
double scatter_of(std::span<const Point> points) {
    std::vector<double> moves;
    for (std::size_t i = 1; i < points.size(); ++i) {
        moves.push_back(distance(points[i - 1].value, points[i].value));
    }
    return stats::clipped_rms(moves) / std::numbers::sqrt2;
}

/// How many of the results after a change are of its own level, and not of one that followed soon.
std::size_t first_level(std::span<const Point> after, double before, double noise) {
    auto count = std::min(after.size(), newest_results);
    for (; count < std::min(after.size(), level_results); ++count) {
        const double level = median_of(after.first(count));
        const double newest = median_of(last_of(after.first(count + 1), newest_results));
        if (std::abs(distance(level, newest)) > std::max(3 * noise, std::abs(distance(before, level)) / 5)) {
            return count - 1;
        }
    }
    return count;
}

/// The share of a step below which a result's part in it may be noise, or is not worth naming.
double slack_of(const Episode& episode, std::span<const Point> before) {
    return std::max(1.0 / 3, 3 * scatter_of(before) / episode.move_size());
}

// With less slack than this, each result lies plainly on one side of the step.
constexpr double clear_slack = 0.5;

/// However sure the model is of a step's range, one that stands clear of the noise shows its own. If it came in two
/// parts, it began with the first and ended with the second. `all` has the results of every kind of machine.
void fit_range(Episode& episode, const Sides& all, const Sides& alike) {
    const double slack = slack_of(episode, alike.before);
    const double early = share_kept(episode.move, all.before.back().value);
    const double late = 1 - share_kept(episode.move, all.after[0].value);
    if (slack < clear_slack && std::abs(early) < slack && late < slack) {
        episode.start_run = all.before.back().run;
        episode.end_run = episode.onset_run;
    }
    if (all.before.size() > 1 && alike.before.back().run == all.before.back().run && early > slack) {
        episode.start_run = std::min<std::size_t>(episode.start_run, all.before.rbegin()[1].run);
    }
    if (alike.after.size() > 1 && alike.after[0].run == all.after[0].run && late > slack) {
        episode.end_run = std::max<std::size_t>(episode.end_run, alike.after[1].run);
    }
}

/// Keeps the results of the episode's own kind of machine, if there are any, and of kinds that have shown the same
/// level. Many benchmarks do not feel the kind, and would otherwise be followed late.
void keep_comparable(std::vector<Point>& points, const Episode& episode, const KindOf& kind_of) {
    constexpr double same_level = 0.2;
    std::map<std::uint32_t, std::vector<Point>> earlier;
    for (std::size_t i = 0; episode.is_of_level() && i + newest_results < points.size(); ++i) {
        earlier[kind_of(points[i].run)].push_back(points[i]);
    }
    std::erase_if(earlier, [&](const auto& entry) {
        return std::abs(1 - share_kept(episode.move, median_of(entry.second))) > same_level;
    });
    const auto differs = [&](const Point& point) {
        return kind_of(point.run) != kind_of(episode.base_run) && !earlier.contains(kind_of(point.run));
    };
    if (!std::ranges::all_of(points, differs)) {
        std::erase_if(points, differs);
    }
}

void follow_level(Episode& episode, std::span<const Point> points, const Gauging& gauging, double excused) {
    // A faint change takes more results to tell its two levels apart: half of it must be 3.5 standard errors. Noise as
    // large as a large change is spikes, which three results pass over.
    constexpr double largest_noise = 0.05;
    const double size = episode.move_size();
    const double wanted =
        std::clamp(std::ceil(stats::square(7 * median_error * std::min(episode.noise, largest_noise) / size)),
                   real(newest_results), real(level_results));
    const auto newest = last_of(points, static_cast<std::size_t>(wanted));
    episode.now = median_of(newest);
    const double left = std::abs(distance(episode.move.before, *episode.now / excused));
    const double kept = share_kept(episode.move, *episode.now / excused);
    const double matters = std::max(gauging.policy.min_effect,
                                    2 * median_error * episode.noise / std::sqrt(real(newest.size())) + episode.error);
    const auto is_back = [&](const Point& point) { return share_kept(episode.move, point.value / excused) < 0.5; };
    if (points.size() > newest_results && std::ranges::all_of(last_of(points, newest_results), is_back) &&
        (kept <= 0 || (kept < 0.5 && left < matters))) {
        episode.back_run = gauging.run;
    }
}

} // namespace

Results results_in(const History& history) {
    auto by_key = std::make_shared<std::unordered_map<Key, const Series*>>();
    for (const auto& series : history.series) {
        by_key->emplace(series.key, &series);
    }
    return [by_key](Key key, std::size_t first, std::size_t last, std::size_t most) {
        std::vector<Point> found;
        if (!by_key->contains(key)) {
            return found;
        }
        const auto& points = by_key->at(key)->points;
        for (auto point = std::make_reverse_iterator(std::ranges::upper_bound(points, last, {}, &Point::run));
             point != points.rend() && point->run >= first && found.size() < most; ++point) {
            if (point->status == Status::ok) {
                found.push_back(*point);
            }
        }
        std::ranges::reverse(found);
        return found;
    };
}

Sides sides_of(std::vector<Point> before, std::vector<Point> after, const KindOf& kind_of) {
    std::map<std::uint32_t, Sides> by_kind;
    for (const auto& point : kind_of ? std::span(before) : std::span<Point>()) {
        by_kind[kind_of(point.run)].before.push_back(point);
    }
    for (const auto& point : kind_of ? std::span(after) : std::span<Point>()) {
        by_kind[kind_of(point.run)].after.push_back(point);
    }
    const auto precision = [&](const auto& entry) {
        const auto& [earlier, later] = entry.second;
        // A kind that first ran much later says nothing of when the change came.
        const bool ran_soon = !later.empty() && later[0].run <= after[std::min(after.size(), newest_results) - 1].run;
        return ran_soon ? real(earlier.size() * later.size()) / real(earlier.size() + later.size()) : 0;
    };
    const auto best = std::ranges::max_element(by_kind, {}, precision);
    return best != by_kind.end() && precision(*best) > 0 ? std::move(best->second)
                                                         : Sides{std::move(before), std::move(after)};
}

double median_of(std::span<const Point> points) {
    std::vector<double> values(points.size());
    std::ranges::transform(points, values.begin(), &Point::value);
    return median(std::move(values));
}

void measure(Episode& episode, const Sides& sides, Better better) {
    const auto& [before, after] = sides;
    episode.base_run = before.back().run;
    episode.noise = episode.error = 0;
    if (episode.kind == Kind::variance) {
        episode.noise = scatter_of(before);
        episode.move = move_between(episode.noise, scatter_of(after), Better::lower);
        episode.now = episode.move.after;
        return;
    }
    auto& move = episode.move = move_between(median_of(before), median_of(after), better);
    episode.now = move.after;
    std::vector<double> residuals;
    for (const auto& [side, level] : {std::pair(&before, move.before), {&after, move.after}}) {
        for (const auto& point : *side) {
            residuals.push_back(distance(level, point.value));
        }
    }
    if (const double degrees = real(residuals.size()) - 2; degrees > 0) {
        episode.noise = stats::clipped_rms(residuals) * std::sqrt(real(residuals.size()) / degrees);
        episode.error = median_error * episode.noise * std::sqrt(1 / real(before.size()) + 1 / real(after.size()));
        if (const double factor = std::exp(stats::Estimate{0, episode.error, degrees}.margin());
            move.change && move.after > 0) {
            move.interval = {(1 + *move.change) / factor - 1, (1 + *move.change) * factor - 1};
        }
    }
}

bool is_shown(const Episode& episode, double expected, const config::Policy& policy) {
    const auto& move = episode.move;
    const double size = std::abs(distance(move.before, move.after));
    if (episode.kind == Kind::variance) {
        // Noise that has not doubled is no news, and nor is noise too small to hide a change that matters.
        return move.worse == (expected > 0) && size > std::numbers::ln2 &&
               std::max(move.before, move.after) >= policy.min_effect / 2;
    }
    return move.worse == (expected > 0) && size >= std::log1p(policy.min_effect) &&
           policy.reports(move.after - move.before) && size >= std::min(3 * episode.error, std::abs(expected) / 2);
}

bool measure_young(Episode& episode, std::size_t baseline_run, const Gauging& gauging) {
    const auto results = [&](std::size_t first, std::size_t last, std::size_t most) {
        return gauging.results(episode.key, first, last, most);
    };
    const bool is_drift = episode.kind == Kind::drift;
    auto before = results(baseline_run, is_drift ? episode.start_run : std::max<std::size_t>(1, episode.onset_run) - 1,
                          results_wanted(gauging));
    auto after = is_drift ? results(episode.onset_run, episode.end_run, results_wanted(gauging) / 3)
                          : results(episode.onset_run, gauging.run, SIZE_MAX);
    if (before.empty() || after.empty()) {
        return false;
    }
    // A level of a result or two may have been a spike, and then the move is from the level before it.
    if (auto longer = before.size() < newest_results ? results(0, before.back().run, 2 * newest_results - 1) : before;
        std::abs(distance(median_of(longer), median_of(after))) <
        std::abs(distance(median_of(before), median_of(after)))) {
        before = std::move(longer);
    }
    // A series that sat out a run of its suite knows nothing of it.
    const auto start = std::ranges::upper_bound(before, episode.start_run, {}, &Point::run);
    episode.start_run = start == before.begin() ? episode.start_run : std::prev(start)->run;
    episode.onset_run = is_drift ? episode.onset_run : after.front().run;
    episode.end_run = std::max(episode.end_run, episode.onset_run);
    auto sides = sides_of(before, after, gauging.kind_of);
    sides.before.erase(sides.before.begin(), sides.before.end() - std::ssize(last_of(sides.before, level_results)));
    const auto newest = sides.after.back();
    if (episode.kind == Kind::step) {
        sides.after.resize(first_level(sides.after, median_of(sides.before), scatter_of(sides.before)));
    }
    measure(episode, sides, gauging.policy.better);
    const double size = episode.move_size();
    // The detector cuts a ramp into steps of about this size.
    episode.is_slight =
        is_drift || (episode.is_of_level() && size < std::max(4 * episode.noise, 2.5 * gauging.policy.min_effect));
    if (episode.kind != Kind::step || size == 0) {
        return size > 0;
    }
    const double slack = slack_of(episode, sides.before);
    if (const auto& first = sides.after[0]; slack < clear_slack && share_kept(episode.move, first.value) < 0.5) {
        // Most of the move came a result later, so it is measured from there, once that has been borne out.
        episode.onset_run = first.run + 1;
        return sides.after.size() >= newest_results && measure_young(episode, baseline_run, gauging);
    }
    fit_range(episode, {std::move(before), std::move(after)}, sides);
    // If a far larger step has followed, that may be all that the model saw.
    return share_kept(episode.move, newest.value) <= 1 + std::max(slack, 1.5);
}

void follow(Episode& episode, const Gauging& gauging, double excused) {
    auto points = gauging.results(episode.key, episode.kind == Kind::drift ? episode.start_run : episode.onset_run,
                                  gauging.run, results_wanted(gauging));
    if (gauging.kind_of && episode.kind <= Kind::variance) {
        keep_comparable(points, episode, gauging.kind_of);
    }
    if (points.empty()) {
        return;
    }
    if (episode.is_of_level()) {
        follow_level(episode, points, gauging, excused);
        return;
    }
    bool is_back = true; // a benchmark that had stopped has a result again
    if (episode.kind == Kind::variance) {
        episode.now = scatter_of(points);
        is_back = points.size() >= level_results && *episode.now < 1.3 * episode.move.before;
    } else if (episode.kind == Kind::budget) {
        episode.now = points.back().value;
        is_back =
            points.size() > 2 && std::ranges::none_of(last_of(points, 2), [&](const Point& point) {
                return move_between(gauging.policy.budget.value_or(point.value), point.value, gauging.policy.better)
                    .worse;
            });
    }
    episode.back_run = is_back ? std::optional(gauging.run) : std::nullopt;
}

} // namespace regress::analysis
