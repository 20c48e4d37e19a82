#include "analysis/levels/samples.h"

namespace regress::analysis {
namespace {

// However noisy a series is, a reader sees a miss of this size in its newest results, and of the second anywhere.
constexpr double largest_new_miss = 0.05;
constexpr double largest_miss = 0.2;

} // namespace

double offset_of(const Segmentation& series, stats::Host host) {
    const auto same = std::find(series.hosts.rbegin(), series.hosts.rend(), host);
    if (same != series.hosts.rend()) {
        return series.offsets.rbegin()[same - series.hosts.rbegin()];
    }
    // A host that the series has not met is taken to be like the others of its kind.
    std::vector<double> alike;
    for (std::size_t i = 0; i < series.hosts.size(); ++i) {
        if (series.hosts[i].kind == host.kind) {
            alike.push_back(series.offsets[i]);
        }
    }
    return median(std::move(alike));
}

std::vector<double> sample_at(const Segmentation& series, ResultIndex result, stats::Host like, ResultIndex oldest) {
    const auto& level = series.level_at(result);
    const auto first = std::max(level.first, oldest.value());
    const double offset = offset_of(series, like);
    std::vector<double> sample;
    for (const bool takes_any_kind : {false, true}) {
        for (auto i = result.value() + 1; i-- > first && sample.size() < stats::level_results;) {
            if (series.is_outlier[i] || (!takes_any_kind && series.hosts[i].kind != like.kind)) {
                continue;
            }
            const bool is_as_measured = series.offsets[i] == offset || series.results[i].value == 0;
            sample.push_back(is_as_measured ? series.results[i].value : series.scale.from(series.values[i] + offset));
        }
        if (!sample.empty()) {
            return sample;
        }
    }
    return {series.figure_of(level.value, offset)};
}

bool level_stands_for(const Segmentation& series, ResultIndex result) {
    if (series.results.size() < least_results || series.is_outlier[result]) {
        return false;
    }
    const bool is_new = result + stats::least_level > series.newest();
    return std::abs(series.values[result] - series.level_at(result).value) <=
           (is_new ? largest_new_miss : largest_miss);
}

Today today_of(const Segmentation& series, ResultIndex oldest, stats::Host like) {
    assert(oldest <= series.newest());
    const auto sample = sample_at(series, series.newest(), like, oldest);
    const double level = median(sample);
    // The fewest whose median passes over a spike. They speak for themselves if they have left the level.
    const auto newest =
        std::span(series.values).subspan(std::max(oldest, series.newest().back(stats::least_level - 1)));
    const double latest = median({newest.begin(), newest.end()});
    const double offset = offset_of(series, like);
    const double limit =
        std::clamp(2 * series.noise, series.policy.min_effect, std::max(series.policy.min_effect, largest_new_miss));
    if (std::abs(latest + offset - series.scale.to(level)) > limit) {
        return {.figure = series.figure_of(latest, offset), .results = newest.size()};
    }
    return {.figure = level, .results = sample.size()};
}

std::optional<Crossing> crossing_of(Key key, RunIndex start, RunIndex end, RunIndex last, const Results& results,
                                    const Origins& origins, const config::Policy& policy) {
    auto later = results(key, end, last, SIZE_MAX);
    // A machine that lags behind may measure an earlier commit in a later run.
    const auto& timeline = origins.timeline;
    if (timeline.first_of_commit(start) < timeline.first_of_commit(end)) {
        std::erase_if(later, [&](const Point& point) {
            return timeline.first_of_commit(point.run) < timeline.first_of_commit(end);
        });
    }
    later.resize(std::min(later.size(), stats::level_results));
    auto points = later.empty() ? later : results(key, {}, start, stats::level_results);
    if (points.empty() || start >= end) {
        return std::nullopt;
    }
    points.insert(points.end(), later.begin(), later.end());
    const auto series = segment(key, points, origins, {}, policy);
    const auto first = series.first_from(end);
    if (first > series.newest()) {
        return std::nullopt;
    }
    const auto like = series.hosts[first];
    const auto before = sample_at(series, first - 1, like);
    auto after = sample_at(series, ResultIndex(series.level_at(first).end) - 1, like, first);
    // Too few for a level of their own, they must not be hidden by the one before.
    if (series.results.size() - first < stats::least_level) {
        after.clear();
        for (auto i = first; i <= series.newest(); ++i) {
            after.push_back(series.figure_of(series.values[i], offset_of(series, like)));
        }
    }
    Crossing crossing{.move = move_between(median(before), median(after), policy.better),
                      .noise = series.noise,
                      .error = stats::error_between(series.noise, before.size(), after.size()),
                      .fewest_results = std::min(before.size(), after.size())};
    add_interval(crossing.move, crossing.error, before.size() + after.size());
    return crossing;
}

} // namespace regress::analysis
