#include "analysis/history/means.h"

#include "model/means.h"
#include "stats/levels/stays.h"
#include "stats/robust.h"

#include <algorithm>
#include <cmath>

namespace regress::analysis {
namespace {

// The logarithm of 1.05.
constexpr double least_skew_step = 0.04879;

// Results on each side of a step. Fewer than three after it are spikes, and fewer than six before it show no noise.
constexpr std::size_t least_before_skew = 6;
constexpr std::size_t most_before_skew = 16;
constexpr std::size_t least_after_skew = 3;
constexpr std::size_t most_after_skew = 12;

/// Whether the mean went with the skew, and mostly for that reason. Else the medians moved, and tell it themselves.
bool is_move_of_skew(double skew_move, double mean_move) {
    return std::abs(skew_move) >= least_skew_step && mean_move / skew_move >= 0.5 && mean_move / skew_move <= 2;
}

/// Whether all the later skews lie above the earlier ones, and far beyond their noise.
bool is_skew_above(std::vector<double> before, std::span<const double> after) {
    constexpr double least_deviations = 5;
    // One earlier night of pauses delays a step, but must not hide it.
    constexpr std::size_t results_to_outweigh_spike = 6;
    std::ranges::sort(before);
    if (after.size() >= results_to_outweigh_spike) {
        before.pop_back();
    }
    const double usual = median(before);
    const double lowest = std::ranges::min(after);
    return lowest - usual > std::max(2 * (before.back() - usual), least_deviations * stats::mad(before, usual));
}

bool has_skew_stepped(const Series& series) {
    SkewWindow window;
    return std::ranges::any_of(series.points, [&](const Point& point) {
        if (!point.has_mean()) {
            return false;
        }
        window.add(point, point.run.value());
        return window.step().has_value();
    });
}

/// The median skew of the results that lie nearest to one side of a change.
template <typename Iterator, typename Predicate>
double skew_beside(Iterator point, const Iterator& end, const Predicate& is_of_level) {
    std::vector<double> skews;
    for (; point != end && is_of_level(point->run) && skews.size() < most_after_skew; ++point) {
        if (point->has_mean()) {
            skews.push_back(point->skew());
        }
    }
    return median(std::move(skews));
}

bool is_change_of_skew(const Change& change, RunIndex next_onset, std::span<const Point> medians) {
    const auto& episode = change.episode;
    if (!episode.is_of_level()) {
        return false;
    }
    const double before =
        skew_beside(std::make_reverse_iterator(std::ranges::upper_bound(medians, episode.start_run, {}, &Point::run)),
                    medians.rend(), [&](RunIndex run) { return run >= change.baseline_run; });
    const double after = skew_beside(std::ranges::lower_bound(medians, episode.end_run, {}, &Point::run), medians.end(),
                                     [&](RunIndex run) { return run < next_onset; });
    return is_move_of_skew(after - before, distance(episode.move.before, episode.move.after));
}

} // namespace

void SkewWindow::add(const Point& point, std::size_t turn) {
    if (results_.size() == most_before_skew + most_after_skew) {
        results_.erase(results_.begin());
    }
    results_.push_back({.turn = static_cast<std::uint32_t>(turn),
                        .skew = static_cast<float>(point.skew()),
                        .mean = static_cast<float>(mean_point(point).value)});
}

bool SkewWindow::is_unsteady() const {
    if (results_.empty()) {
        return false;
    }
    const auto [low, high] = std::ranges::minmax(results_, {}, &Entry::skew);
    return high.skew - low.skew >= least_skew_step;
}

std::optional<SkewWindow::Step> SkewWindow::step() const {
    if (!is_unsteady()) {
        return std::nullopt;
    }
    const auto count = results_.size();
    for (auto onset = std::max(least_before_skew, count - std::min(count, most_after_skew));
         onset + least_after_skew <= count; ++onset) {
        if (const auto found = step_at(onset)) {
            return found;
        }
    }
    return std::nullopt;
}

std::optional<SkewWindow::Step> SkewWindow::step_at(std::size_t onset) const {
    const auto earlier = std::span(results_).first(onset).last(std::min(onset, most_before_skew));
    const auto later = std::span(results_).subspan(onset);
    // Most places fail this, which costs little: the later skews lie on one side of all the earlier ones but one.
    const auto [low, high] = std::ranges::minmax(later, {}, &Entry::skew);
    const auto under = std::ranges::count_if(earlier, [&, &low = low](const Entry& e) { return e.skew < low.skew; });
    const auto over = std::ranges::count_if(earlier, [&, &high = high](const Entry& e) { return e.skew > high.skew; });
    if (std::max(under, over) + 1 < std::ssize(earlier)) {
        return std::nullopt;
    }
    const auto figures_of = [](std::span<const Entry> entries, float Entry::*figure, double sign) {
        std::vector<double> figures;
        for (const auto& entry : entries) {
            figures.push_back(sign * entry.*figure);
        }
        return figures;
    };
    const double sign = under > over ? 1 : -1;
    const auto before = figures_of(earlier, &Entry::skew, sign);
    const auto after = figures_of(later, &Entry::skew, sign);
    // Only the nearest means are compared, since the medians may have stepped shortly before or after.
    const double size = distance(median(figures_of(earlier.last(least_after_skew), &Entry::mean, 1)),
                                 median(figures_of(later.first(least_after_skew), &Entry::mean, 1)));
    if (!is_skew_above(before, after) || !is_move_of_skew(sign * (median(after) - median(before)), size)) {
        return std::nullopt;
    }
    // Were nothing changed, the later skews would be any of the skews with the same chance.
    double by_chance = 1;
    for (std::size_t i = 1; i <= later.size(); ++i) {
        by_chance *= stats::real(i) / stats::real(static_cast<std::size_t>(std::max(under, over)) + i);
    }
    return Step{.start = earlier.back().turn,
                .onset = later.front().turn,
                .size = size,
                .probability = stats::chance_of_change(by_chance)};
}

History with_means(History history) {
    std::vector<Series> added;
    for (const auto& series : history.series) {
        if (is_mean_key(series.key) || !has_skew_stepped(series)) {
            continue;
        }
        Series means{mean_key(series.key)};
        for (const auto& point : series.points) {
            if (point.has_mean()) {
                means.points.push_back(mean_point(point));
            }
        }
        if (!std::ranges::binary_search(history.series, means.key, key_less, &Series::key)) {
            added.push_back(std::move(means));
        }
    }
    if (!added.empty()) {
        std::ranges::move(added, std::back_inserter(history.series));
        std::ranges::sort(history.series, key_less, &Series::key);
    }
    return history;
}

void drop_shared_changes(std::span<SeriesFindings> findings, const History& history) {
    for (auto& series : findings) {
        if (series.changes.empty() || !is_mean_key(series.key)) {
            continue;
        }
        const auto* key = median_key(series.key);
        const auto medians = std::ranges::lower_bound(history.series, key, key_less, &Series::key);
        if (medians == history.series.end() || medians->key != key) {
            continue;
        }
        const auto all = std::exchange(series.changes, {});
        for (auto change = all.begin(); change != all.end(); ++change) {
            const auto next = std::find_if(change + 1, all.end(), [&](const Change& later) {
                return later.episode.is_of_level() && later.episode.onset_run > change->episode.end_run;
            });
            const auto next_onset = next == all.end() ? RunIndex::last() : next->episode.onset_run;
            if (is_change_of_skew(*change, next_onset, medians->points)) {
                series.changes.push_back(*change);
            }
        }
    }
}

} // namespace regress::analysis
