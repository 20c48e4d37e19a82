#include "stats/watch/slow_changes.h"

#include <numbers>

namespace regress::stats {
namespace {

constexpr std::size_t shortest_move = 24;
constexpr std::size_t longest_move = 90;

// Looked at every few nights in thousands of series, chance must pass this less than once in a hundred million.
constexpr double move_z = 6;

// A ramp must fit this many nats better than a step: "strong" evidence (Kass and Raftery 1995).
constexpr double ramp_evidence = 4;

/// A tracker's points from `first` on, without the wild nights, which would bend a line.
struct CalmPoints {
    std::vector<double> values;
    std::vector<std::size_t> nights;

    CalmPoints(const Tracker& tracker, std::size_t first) {
        values.reserve(tracker.points().size() - first);
        nights.reserve(values.capacity());
        for (const auto& point : std::span(tracker.points()).subspan(first)) {
            if (point.inflation < 2) {
                values.push_back(point.value);
                nights.push_back(point.night);
            }
        }
    }
    [[nodiscard]] std::size_t index_of(std::size_t night) const {
        return static_cast<std::size_t>(std::ranges::lower_bound(nights, night) - nights.begin());
    }
};

SlowChange ramp_over(const Tracker& tracker, const CalmPoints& calm) {
    const auto& values = calm.values;
    const Line line = fit_line(values);
    return {ChangeShape::drift,
            calm.nights[1],
            calm.nights[1],
            calm.nights.back(),
            line.start,
            line.at(values.size() - 1),
            tracker.scale() * std::sqrt(12 / real(values.size()))};
}

double ramp_advantage(std::span<const double> values, std::span<const std::size_t> bounds, double scale) {
    std::vector<double> levels;
    for (const std::size_t end : bounds) {
        levels.resize(end, huber_mean(values.subspan(levels.size(), end - levels.size()), scale));
    }
    return line_advantage(values, levels, scale);
}

} // namespace

std::optional<SlowChange> find_slow_move(const Tracker& tracker, std::size_t anchor) {
    const auto& points = tracker.points();
    const auto first = std::max(anchor, points.size() - std::min(points.size(), longest_move));
    if (points.size() < first + shortest_move) {
        return std::nullopt;
    }
    // Most series are where they were, which a glance at their oldest points shows.
    double old_sum = 0;
    for (const auto& point : std::span(points).subspan(first, shortest_move / 3)) {
        old_sum += point.value - tracker.level();
    }
    if (std::abs(old_sum) * 3 / shortest_move < tracker.scale() / 2 && points.size() >= first + 2 * shortest_move) {
        return std::nullopt;
    }
    const CalmPoints calm(tracker, first);
    const std::span<const double> values = calm.values;
    if (values.size() < shortest_move) {
        return std::nullopt;
    }
    const auto third = values.size() / 3;
    const double rough_move = std::abs(mean(values.last(third)) - mean(values.first(third)));
    if (rough_move < std::max(tracker.min_effect(), move_z * tracker.scale() * std::sqrt(2 / real(third))) / 2) {
        return std::nullopt;
    }

    // The tracker's own noise has the move in it, so noise is measured about the line.
    const Line line = fit_line(values);
    std::vector<double> residuals(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        residuals[i] = values[i] - line.at(i);
    }
    const double scale = std::max(clipped_rms(residuals), tracker.scale() / 2);
    const double rho = std::clamp(lag_one_correlation(residuals, scale) + 1 / std::sqrt(real(values.size())), 0.0, 0.8);
    const double error = scale * std::sqrt(2 * (1 + rho) / (1 - rho) / real(third));
    const double before = huber_mean(values.first(third), scale);
    const double after = huber_mean(values.last(third), scale);
    if (std::abs(after - before) < std::max(move_z * error, tracker.min_effect())) {
        return std::nullopt;
    }

    std::vector<double> fits; // the likelihood of a step before each point, against the line
    for (std::size_t split = 1; split < values.size(); ++split) {
        fits.push_back(-ramp_advantage(values, std::array{split, values.size()}, scale));
    }
    const double best = std::ranges::max(fits);
    if (best < ramp_evidence) {
        return ramp_over(tracker, calm);
    }
    const auto place = static_cast<std::size_t>(std::ranges::max_element(fits) - fits.begin());
    for (double& fit : fits) {
        fit = std::exp(fit - best);
    }
    const auto range = shortest_stretch(fits, 0.95);
    const auto night = [&](std::size_t index) { return calm.nights[index + 1]; };
    return SlowChange{ChangeShape::step, night(place), night(range.first), night(range.last), before, after, error};
}

std::optional<SlowChange> as_ramp(const Tracker& tracker, std::size_t night) {
    // A recent earlier step may be the start of the same ramp.
    const std::size_t last_step = tracker.points()[tracker.level_start()].night;
    const auto from = tracker.level_start() > 0 && last_step + longest_move / 2 > night
                          ? std::min(last_step + onset_window / 2, night)
                          : night;
    const CalmPoints calm(tracker, tracker.index_of(from - std::min(from, onset_window)));
    const auto split = calm.index_of(night);
    const auto count = calm.values.size();
    if (count < onset_window || split == 0 || split == count) {
        return std::nullopt;
    }
    std::vector<std::size_t> bounds{split, count};
    // A ramp that stands in for two steps saves their choice of place as well.
    const auto earlier = calm.index_of(last_step);
    const bool second_step = earlier > 0 && earlier < split;
    if (second_step) {
        bounds.insert(bounds.begin(), earlier);
    }
    if (ramp_advantage(calm.values, bounds, tracker.scale()) < (second_step ? 0 : ramp_evidence)) {
        return std::nullopt;
    }
    return ramp_over(tracker, calm);
}

std::optional<SlowChange> find_noise_jump(const Tracker& tracker) {
    constexpr std::size_t recent = 12;
    constexpr std::size_t shortest_past = 15;
    constexpr std::size_t longest_past = 60;
    // Under normal noise one difference in 80 is this large, and under real noise one in 15. Nine of twelve
    // then come by chance about once in a million looks; noise that grew sixfold soon gives them.
    constexpr double large = 2.5;
    constexpr std::size_t needed = 9;

    const auto& points = tracker.points();
    if (points.size() <= tracker.noise_start() + shortest_past + recent) {
        return std::nullopt;
    }
    const auto distance = [&](std::size_t i) {
        return std::abs(points[i].value - points[i - 1].value) /
               (std::numbers::sqrt2 * std::max(points[i].inflation, points[i - 1].inflation));
    };
    const auto start = points.size() - recent;
    const auto count_above = [&](double limit) {
        std::size_t count = 0;
        for (auto i = start; i < points.size(); ++i) {
            count += distance(i) > limit ? 1U : 0U;
        }
        return count;
    };
    if (count_above(std::max(tracker.scale() * large / 2, tracker.min_effect() / 2)) < needed) {
        return std::nullopt;
    }
    std::vector<double> past;
    // Where the past is long, its end is left out, since the jump may be older than the recent nights.
    const auto past_end = std::max(tracker.noise_start() + shortest_past, start - recent);
    for (auto i = std::max(tracker.noise_start() + 1, start - std::min(start, longest_past)); i < past_end; ++i) {
        past.push_back(distance(i));
    }
    const double before = std::max(clipped_rms(past), tracker.scale() / 2);
    // A benchmark given to spikes must also outdo its own spikes.
    const double limit = std::max(large * before * std::sqrt(1 + 15 / real(past.size())), quantile(past, 0.95));
    if (count_above(limit) < needed) {
        return std::nullopt;
    }
    auto onset = start;
    while (distance(onset) <= limit) {
        ++onset;
    }
    std::vector<double> lately;
    for (auto i = onset; i < points.size(); ++i) {
        lately.push_back(distance(i));
    }
    return SlowChange{ChangeShape::variance,
                      points[onset].night,
                      points[onset - 2].night,
                      points[onset].night,
                      before,
                      clipped_rms(lately),
                      0};
}

} // namespace regress::stats
