#include "analysis/levels/segment.h"

#include "analysis/history/machine.h"
#include "analysis/levels/grounds.h"
#include "analysis/levels/pools.h"
#include "stats/effects.h"

#include <numbers>

namespace regress::analysis {
namespace {

using stats::real;

std::vector<Point> usable_results(std::span<const Point> points, const Timeline& timeline) {
    std::vector<Point> results;
    std::vector<RunIndex> runs;
    results.reserve(points.size());
    runs.reserve(points.size());
    for (const auto& point : points) {
        if (point.status != Status::ok) {
            continue;
        }
        if (!is_rerun(point.run, runs, timeline)) {
            results.push_back(point);
        }
        runs.push_back(point.run);
    }
    return results;
}

/// Puts the results on their scale.
stats::Resolution read_values(Segmentation& series, Key key) {
    series.scale = Scale({}, series.policy.better);
    for (const auto& point : series.results) {
        series.scale.see(point.value);
    }
    Gauge gauge{series.scale, Rounding(*key)};
    series.values.reserve(series.results.size());
    for (const auto& point : series.results) {
        series.values.push_back(series.scale.to(point.value));
        gauge.rounding.see(point.value);
    }
    const auto traits = traits_of(*key, series.policy, series.results.front().value);
    return {.least = traits.min_effect,
            .floor = stats::scale_floor(traits, gauge.read(series.results.back()).resolution),
            .countable = traits.countable};
}

stats::Background background_of(const Segmentation& series, const Timeline& timeline) {
    stats::Background background{.is_repeat = std::vector<bool>(series.results.size())};
    for (std::size_t i = 0; i < series.results.size(); ++i) {
        background.is_repeat[i] = i > 0 && timeline.first_of_commit(series.results[i].run) ==
                                               timeline.first_of_commit(series.results[i - 1].run);
        // Kinds of machine are only inferred, while a host's name is recorded.
        if (series.offsets[i] != 0 && series.hosts[i].name == 0) {
            if (background.measured.empty()) {
                background.measured = series.values;
            }
            background.measured[i] += series.offsets[i];
        }
    }
    return background;
}

/// Nothing if the series has no results on one side.
std::optional<stats::Cut> cut_of(const Proposal& proposal, const Segmentation& series) {
    const std::size_t first = series.first_from(proposal.onset_run);
    if (first == 0 || first == series.results.size()) {
        return std::nullopt;
    }
    return stats::Cut{.first = first,
                      .range = {std::clamp<std::size_t>(series.first_from(proposal.start_run + 1), 1, first),
                                std::clamp<std::size_t>(series.first_from(proposal.end_run), first, series.newest())},
                      .expected = proposal.expected,
                      .probability = proposal.probability,
                      .is_drift = proposal.kind == Kind::drift,
                      .is_told = proposal.is_told,
                      .may_be_young = proposal.may_be_young,
                      .shared = proposal.is_shared ? proposal.expected : 0};
}

/// A series may once have been far noisier than it is now, so each month of results is held against its own noise.
void find_outliers(Segmentation& series, const stats::Resolution& resolution) {
    // Normal noise is this far out once in 16,000 results.
    constexpr double outlier_z = 4;
    std::vector<double> residuals(series.values.size());
    for (const auto& level : series.levels) {
        for (auto i = level.first; i < level.end; ++i) {
            residuals[i] = series.values[i] - level.value;
        }
    }
    series.is_outlier.resize(residuals.size());
    for (auto end = residuals.size(); end > 0; end -= std::min(end, recent_results)) {
        const auto first = end - std::min(end, recent_results);
        const auto month = std::span(residuals).subspan(first, std::min(recent_results, residuals.size() - first));
        const auto levels = std::ranges::count_if(series.levels, [&](const stats::Plateau& level) {
            return level.first >= first && level.end <= first + month.size();
        });
        const double degrees = std::max(1.0, real(month.size()) - static_cast<double>(levels));
        const double noise = stats::clipped_rms(month) * std::sqrt(real(month.size()) / degrees);
        if (end == residuals.size()) {
            series.noise = noise;
        }
        const double limit = std::max(resolution.least, outlier_z * std::max(noise, resolution.floor));
        for (auto i = first; i < end; ++i) {
            series.is_outlier[i] = std::abs(residuals[i]) > limit;
        }
    }
}

/// A change's runs, without its figures.
Change placed_change(Key key, Kind kind, const stats::Cut& cut, const Segmentation& series) {
    const auto& results = series.results;
    return {.episode = {.key = key,
                        .kind = kind,
                        .start_run = results[cut.range.first - 1].run,
                        .onset_run = results[cut.first].run,
                        .end_run = results[cut.range.last].run,
                        .base_run = results[cut.first - 1].run,
                        .probability = cut.probability},
            .first = ResultIndex(cut.first),
            .previous_run = results[cut.first - 1].run};
}

/// Nothing where the two levels leave no result to judge their noise by.
std::optional<stats::Estimate> estimate_of(const Move& move, double error, std::size_t results) {
    if (results <= 2) {
        return std::nullopt;
    }
    return stats::Estimate{size_of(move), error, real(results - 2)};
}

Change change_of_level(Key key, stats::Partition::Change found, const Segmentation& series) {
    found.cut.range = range_over_visit(found.cut, series);
    const auto& before = series.levels[found.before];
    const auto& after = series.levels[found.after];
    auto change = placed_change(key, found.cut.is_drift ? Kind::drift : Kind::step, found.cut, series);
    change.baseline_run = series.results[before.first].run;
    change.is_stay = found.cut.is_stay;
    auto& episode = change.episode;
    const auto base = base_result_of(before, after, series);
    episode.base_run = series.results[base].run;
    episode.move = move_between(series.figure_of(before.value, series.offsets[base]),
                                series.figure_of(after.value, series.offsets[base]), series.policy.better);
    episode.now = episode.move.after;
    // On a scale that is no logarithm, noise is a share of the larger level, as the move is.
    episode.noise = found.noise * episode.move_size() / std::abs(after.value - before.value);
    // Levels wander, so beyond a few dozen more results pin one down no better.
    const auto counted = [](const stats::Plateau& level) { return std::min(level.size(), recent_results); };
    episode.error = stats::error_between(episode.noise, counted(before), counted(after));
    const auto results = counted(before) + counted(after);
    add_interval(episode.move, episode.error, results);
    if (const auto estimate = estimate_of(episode.move, episode.error, results)) {
        change.p_value = estimate->p_value();
    }
    // The detector cuts a ramp into steps of about this size.
    episode.is_slight =
        found.cut.is_drift || episode.move_size() < std::max(4 * episode.noise, 2.5 * series.policy.min_effect);
    return change;
}

/// Noise that has not doubled is no news, and nor is noise too small to hide a change that matters.
std::optional<Change> change_of_noise(Key key, const stats::Cut& cut, stats::Stretch reach,
                                      const Segmentation& series) {
    const auto values = std::span(series.values);
    const auto earlier = std::min(recent_results, cut.first - reach.first);
    auto change = placed_change(key, Kind::variance, cut, series);
    change.baseline_run = series.results[cut.first - earlier].run;
    auto& episode = change.episode;
    episode.noise = stats::scatter_of(values.subspan(cut.first - earlier, earlier));
    episode.now = stats::scatter_of(values.subspan(cut.first, std::min(recent_results, reach.last + 1 - cut.first)));
    episode.move = move_between(episode.noise, *episode.now, Better::lower);
    const bool is_shown = episode.move.worse == (cut.expected > 0) && episode.move_size() > std::numbers::ln2 &&
                          std::max(episode.noise, *episode.now) >= series.policy.min_effect / 2;
    return is_shown ? std::optional(change) : std::nullopt;
}

/// Cuts, each with the place of its proposal.
struct ProposedCuts {
    std::vector<stats::Cut> cuts;
    std::vector<std::size_t> proposals;
};

ProposedCuts cuts_of(std::span<const Proposal> proposed, bool (*is_wanted)(Kind), const Segmentation& series) {
    ProposedCuts found;
    for (std::size_t i = 0; i < proposed.size(); ++i) {
        if (auto cut = is_wanted(proposed[i].kind) ? cut_of(proposed[i], series) : std::nullopt) {
            found.cuts.push_back(std::move(*cut));
            found.proposals.push_back(i);
        }
    }
    return found;
}

void add_change(Segmentation& series, const Change& change, std::vector<std::size_t> proposals) {
    const auto place = std::ranges::upper_bound(series.changes, change.first, {}, &Change::first);
    series.proposals.insert(series.proposals.begin() + (place - series.changes.begin()), std::move(proposals));
    series.changes.insert(place, change);
}

void add_changes_of_noise(Segmentation& series, Key key, std::span<const Proposal> proposed) {
    const auto [cuts, proposals] = cuts_of(proposed, is_of_noise, series);
    for (std::size_t i = 0; i < cuts.size(); ++i) {
        stats::Stretch reach{0, series.newest()};
        for (const auto& other : cuts) {
            if (other.first < cuts[i].first) {
                reach.first = std::max(reach.first, other.first);
            } else if (other.first > cuts[i].first) {
                reach.last = std::min(reach.last, other.first - 1);
            }
        }
        if (const auto change = change_of_noise(key, cuts[i], reach, series)) {
            add_change(series, *change, {proposals[i]});
        }
    }
}

} // namespace

double Segmentation::figure_of(double value, double offset) const {
    // The way through the scale and back would turn a count of 7 into 6.999999999999999.
    for (std::size_t i = values.size(); i-- > 0;) {
        if (values[i] == value && (offsets[i] == offset || results[i].value == 0)) {
            return results[i].value;
        }
    }
    return scale.from(value + offset);
}

bool is_rerun(RunIndex run, std::span<const RunIndex> earlier, const Timeline& timeline) {
    const auto commit = timeline.first_of_commit(run);
    if (commit == run || earlier.empty() || timeline.first_of_commit(earlier.back()) == commit) {
        return false;
    }
    const auto since = std::ranges::lower_bound(earlier, commit);
    return std::any_of(since, earlier.end(), [&](RunIndex other) { return timeline.first_of_commit(other) == commit; });
}

Segmentation segment(Key key, std::span<const Point> points, const Origins& origins, std::span<const Proposal> proposed,
                     const config::Policy& policy) {
    Segmentation series{.policy = policy, .results = usable_results(points, origins.timeline)};
    if (series.results.empty()) {
        return series;
    }
    const auto resolution = read_values(series, key);
    remove_hosts(series, origins, resolution);
    auto [cuts, proposals] = cuts_of(proposed, is_of_level, series);
    auto partition =
        stats::partition(series.values, std::move(cuts), resolution, background_of(series, origins.timeline));
    series.levels = partition.levels;
    find_outliers(series, resolution);
    for (std::size_t i = 0; i < partition.changes.size(); ++i) {
        auto change = change_of_level(key, partition.changes[i], series);
        if (const auto& move = change.episode.move; move.after == move.before ||
                                                    !policy.reports(move.after - move.before) ||
                                                    !is_shown_as_measured(partition.changes[i], series)) {
            continue;
        }
        change.episode.grounds = grounds_of(series, partition.changes, i, origins.timeline);
        auto own = partition.changes[i].cut.proposals;
        for (auto& proposal : own) {
            proposal = proposals[proposal];
        }
        add_change(series, change, std::move(own));
    }
    add_changes_of_noise(series, key, proposed);
    return series;
}

void add_interval(Move& move, double error, std::size_t results) {
    const auto estimate = estimate_of(move, error, results);
    if (estimate && move.change && move.after > 0) {
        const double factor = std::exp(estimate->margin());
        move.interval = {(1 + *move.change) / factor - 1, (1 + *move.change) * factor - 1};
    }
}

} // namespace regress::analysis
