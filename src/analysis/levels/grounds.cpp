#include "analysis/levels/grounds.h"

#include "model/conditions.h"

#include <set>

namespace regress::analysis {
namespace {

/// In MHz, of the results from `first` up to `end`.
std::optional<double> clock_during(const Segmentation& series, std::size_t first, std::size_t end,
                                   const Timeline& timeline) {
    std::vector<double> clocks;
    for (auto i = first; i < end; ++i) {
        if (const auto clock = clock_of(timeline.runs()[series.results[i].run])) {
            clocks.push_back(*clock);
        }
    }
    return clocks.empty() ? std::nullopt : std::optional(median(std::move(clocks)));
}

/// No host measured both levels, and one host alone measured one of them, more than once. Runners that get a new name
/// each time therefore never count.
bool follows_host(const Segmentation& series, const stats::Plateau& before, const stats::Plateau& after) {
    const auto names_in = [&](const stats::Plateau& level) {
        std::set<std::uint32_t> names;
        for (auto i = level.first; i < level.end; ++i) {
            names.insert(series.hosts[i].name);
        }
        return names;
    };
    const auto earlier = names_in(before);
    const auto later = names_in(after);
    if (earlier.contains(0) || later.contains(0) ||
        std::ranges::any_of(later, [&](std::uint32_t name) { return earlier.contains(name); })) {
        return false;
    }
    return (earlier.size() == 1 && before.size() > 1) || (later.size() == 1 && after.size() > 1);
}

} // namespace

stats::Visits visits_before(const Segmentation& series, ResultIndex first, double before, double after,
                            std::size_t memory) {
    // A result has been at the new level if it came most of the way.
    constexpr double most_of_step = 0.7;
    return stats::visits_in(std::span(series.values).first(first).last(std::min(first.value(), memory)),
                            {.boundary = std::lerp(before, after, most_of_step), .is_above = after > before});
}

Grounds grounds_of(const Segmentation& series, std::span<const stats::Partition::Change> changes, std::size_t which,
                   const Timeline& timeline) {
    // After three weeks of nights or so, a level is simply what the benchmark does.
    constexpr std::size_t short_level = 2 * stats::long_stay;
    const auto& change = changes[which];
    const auto& before = series.levels[change.before];
    const auto& after = series.levels[change.after];
    const auto end = which + 1 < changes.size() ? series.levels[changes[which + 1].before].end : series.results.size();
    Grounds grounds{.results = std::max(end, after.end) - after.first,
                    .follows_host = follows_host(series, before, after)};

    const auto visits = visits_before(series, ResultIndex(before.end), before.value, after.value);
    grounds.visits = visits.count;
    grounds.longest_visit = visits.longest;

    if (which > 0 && !change.cut.is_drift) {
        const auto& previous = changes[which - 1];
        const double earlier = series.levels[previous.before].value;
        const auto length = change.cut.first - std::min(change.cut.first, previous.cut.first);
        // It ends that level only if the change into it was a good part of this one.
        // And it is no gain or loss if it was itself only the return from a short level.
        const bool was_return =
            which > 1 && previous.cut.first - changes[which - 2].cut.first < short_level &&
            (series.levels[changes[which - 2].before].value - before.value) / (after.value - before.value) < 0.5;
        if (length < short_level && !was_return && (earlier - before.value) / (after.value - before.value) > 0.5) {
            grounds.ends = ShortLevel{.before = series.figure_of(earlier), .results = length};
        }
    }
    const auto old_clock =
        clock_during(series, before.end - std::min(before.size(), stats::level_results), before.end, timeline);
    const auto new_clock =
        clock_during(series, after.first, std::min(after.end, after.first + stats::level_results), timeline);
    if (old_clock && new_clock) {
        grounds.clock = {*old_clock, *new_clock};
    }
    return grounds;
}

} // namespace regress::analysis
