#include "analysis/views/cells.h"

#include <cmath>

namespace regress::analysis {
namespace {

// Whoever finds the newest result this far from an earlier one does not believe in "no change".
constexpr double never_hidden = 0.1;

/// How many changes of level have begun, and how many are over, by a run.
struct ChangesSoFar {
    std::size_t begun = 0;
    std::size_t over = 0;
};

ChangesSoFar changes_by(RunIndex run, const SeriesFindings& findings) {
    ChangesSoFar count;
    for (const auto& change : findings.changes) {
        const auto& episode = change.episode;
        if (episode.kind == Kind::step && episode.onset_run <= run) {
            ++count.begun;
            ++count.over;
        } else if (episode.kind == Kind::drift && episode.start_run < run) {
            ++count.begun;
            count.over += static_cast<std::size_t>(episode.end_run <= run);
        }
    }
    return count;
}

std::vector<bool> moves_between_levels(const SeriesFindings& findings) {
    const auto& levels = findings.chart.levels;
    std::vector<ChangesSoFar> counts;
    std::vector<bool> has_moved;
    for (std::size_t later = 0; later < levels.size(); ++later) {
        counts.push_back(changes_by(levels[later].first_run, findings));
        for (std::size_t earlier = 0; earlier < later; ++earlier) {
            const auto changes = counts[later].begun - counts[earlier].over;
            double least = std::log1p(findings.min_effect);
            // Changes that undo each other leave a little over by chance.
            if (changes > 1) {
                least = std::max(least, findings.noise);
            }
            has_moved.push_back(changes > 0 && std::abs(distance(levels[earlier].value, levels[later].value)) >= least);
        }
    }
    return has_moved;
}

double on_usual_host(const Point& point, const Chart& chart) {
    const auto factor = std::ranges::lower_bound(chart.factors, point.run, {}, &Chart::Factor::run);
    if (factor == chart.factors.end() || factor->run != point.run) {
        return point.value;
    }
    return point.value / factor->value;
}

std::optional<std::size_t> nearest_level(const Point& point, const SeriesFindings& findings) {
    const auto& levels = findings.chart.levels;
    if (levels.empty()) {
        return std::nullopt;
    }
    const double figure = on_usual_host(point, findings.chart);
    const auto miss = [&](const Chart::Level& level) { return std::abs(distance(level.value, figure)); };
    const auto next = std::ranges::upper_bound(levels, point.run, {}, &Chart::Level::first_run);
    if (next != levels.begin() && miss(*std::prev(next)) < std::log1p(findings.min_effect)) {
        return std::nullopt;
    }
    return static_cast<std::size_t>(std::ranges::min_element(levels, {}, miss) - levels.begin());
}

} // namespace

CellTable cell_table(const Series& series, const SeriesFindings& findings) {
    CellTable table{.has_moved = moves_between_levels(findings)};
    const auto& points = series.points;
    for (const auto run : findings.chart.apart) {
        const auto point = std::ranges::lower_bound(points, run, {}, &Point::run);
        assert(point != points.end() && point->run == run);
        table.nearest_levels.push_back(nearest_level(*point, findings));
    }
    const auto newest =
        std::find_if(points.rbegin(), points.rend(), [](const Point& point) { return point.status == Status::ok; });
    if (newest != points.rend()) {
        const double figure = on_usual_host(*newest, findings.chart);
        const auto [low, high] = std::minmax({figure / (1 + never_hidden), figure * (1 + never_hidden)});
        table.newest = CellTable::Newest{.run = newest->run, .low = low, .high = high};
    }
    return table;
}

} // namespace regress::analysis
