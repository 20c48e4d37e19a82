#include "analysis/levels/segment.h"

#include "analysis/history/machine.h"
#include "analysis/levels/grounds.h"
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

/// The results next to one that ran on the usual host. In a month in which that was rare, the commonest kind stands in.
std::vector<std::size_t> usual_neighbours(std::size_t place, std::span<const stats::Host> hosts,
                                          std::span<const double> offsets) {
    constexpr std::ptrdiff_t near = 3; // on each side
    const auto first = place - std::min(place, recent_results / 2);
    const auto month = hosts.subspan(first, std::min(recent_results, hosts.size() - first));
    const bool is_rare = std::ranges::count(offsets.subspan(first, month.size()), 0) < 2 * near;
    const auto commonest = *std::ranges::max_element(month, {}, [&](stats::Host host) {
        return is_rare ? std::ranges::count(month, host.kind, &stats::Host::kind) : 0;
    });
    std::vector<std::size_t> usual;
    for (auto i = first; i < first + month.size(); ++i) {
        if (is_rare ? hosts[i].kind == commonest.kind : offsets[i] == 0) {
            usual.push_back(i);
        }
    }
    const auto next = std::ranges::lower_bound(usual, place);
    if (next != usual.end() && *next == place) {
        return {};
    }
    return {next - std::min(near, next - usual.begin()), next + std::min(near, usual.end() - next)};
}

/// Kinds of machine are told apart by their results, and may be mistaken. So a kind's offset may explain why a result
/// differs from the usual kind's results around it, but never makes one differ that does not.
void drop_needless_offsets(Segmentation& series) {
    const auto fitted = series.offsets;
    for (std::size_t i = 0; i < fitted.size(); ++i) {
        const auto neighbours = usual_neighbours(i, series.hosts, fitted);
        if (neighbours.empty() || series.hosts[i].name != 0) {
            continue;
        }
        const double usual = fitted[neighbours[neighbours.size() / 2]];
        // A step may lie among them, so each side has its say.
        const auto is_needless_on = [&](bool is_before) {
            std::vector<double> side;
            for (const auto neighbour : neighbours) {
                if ((neighbour < i) == is_before) {
                    side.push_back(series.values[neighbour]);
                }
            }
            const double miss = series.values[i] - median(side);
            return side.empty() || 2 * std::abs(miss) < std::abs(miss - (fitted[i] - usual));
        };
        if (is_needless_on(true) && is_needless_on(false)) {
            series.offsets[i] = usual;
        }
    }
}

/// The usual host is the commonest of the newest results.
void remove_hosts(Segmentation& series, const Origins& origins, const stats::Resolution& resolution) {
    series.hosts.reserve(series.results.size());
    for (const auto& point : series.results) {
        series.hosts.push_back(origins.host_at(point.run));
    }
    series.offsets = stats::host_offsets(series.values, series.hosts, resolution.floor);
    if (series.offsets.empty()) {
        series.offsets.resize(series.values.size());
        return;
    }
    const auto recent = std::span(series.offsets).last(std::min(recent_results, series.offsets.size()));
    const double usual =
        *std::ranges::max_element(recent, {}, [&](double offset) { return std::ranges::count(recent, offset); });
    for (auto& offset : series.offsets) {
        offset -= usual;
    }
    drop_needless_offsets(series);
    for (std::size_t i = 0; i < series.values.size(); ++i) {
        // No host makes anything of a zero.
        if (series.results[i].value == 0) {
            series.offsets[i] = 0;
        }
        series.values[i] -= series.offsets[i];
    }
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

/// The result on whose host a change's figures are given: the newest before it whose host ran on both sides, so that
/// the chart shows those figures. The usual host comes first.
std::size_t base_result_of(const stats::Plateau& before, const stats::Plateau& after, const Segmentation& series) {
    const auto later = std::span(series.offsets).subspan(after.first, std::min(after.size(), stats::level_results));
    const auto rank = [&](std::size_t i) {
        return std::pair(std::ranges::count(later, series.offsets[i]) > 0, series.offsets[i] == 0);
    };
    auto best = before.end - 1;
    for (auto i = best; i-- > before.end - std::min(before.size(), recent_results);) {
        if (rank(i) > rank(best)) {
            best = i;
        }
    }
    return best;
}

/// A host that has come only once cannot say whether a change came with it, or only as it left.
stats::Stretch range_over_visit(const stats::Cut& cut, const Segmentation& series) {
    const auto host = series.hosts[cut.first - 1];
    if (host.name == 0 || host == series.hosts[cut.first] ||
        series.offsets[cut.first - 1] == series.offsets[cut.first]) {
        return cut.range;
    }
    const auto visited = static_cast<std::size_t>(std::ranges::count(series.hosts, host));
    const auto first = static_cast<std::size_t>(std::ranges::find(series.hosts, host) - series.hosts.begin());
    if (first == 0 || first + visited != cut.first) {
        return cut.range;
    }
    return {std::min(first, cut.range.first), cut.range.last};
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
    add_interval(episode.move, episode.error, counted(before) + counted(after));
    // The detector cuts a ramp into steps of about this size.
    episode.is_slight =
        found.cut.is_drift || episode.move_size() < std::max(4 * episode.noise, 2.5 * series.policy.min_effect);
    return change;
}

/// Whether the results within `reach` of a step keep half of it as they were measured: all of them, or one host's.
bool keeps_half(const stats::Partition::Change& step, std::size_t reach, std::optional<stats::Host> host,
                const Segmentation& series) {
    const auto place = step.cut.first;
    std::vector<double> before;
    std::vector<double> after;
    for (auto i = place - std::min(place, reach); i < std::min(series.values.size(), place + reach); ++i) {
        if (!host || series.hosts[i] == *host) {
            (i < place ? before : after).push_back(series.values[i] + series.offsets[i]);
        }
    }
    // One of a host's results may be a spike, unless there is hardly room for a second yet.
    const auto least = std::min({stats::least_level, place, (series.values.size() - place + 3) / 4});
    const double size = series.levels[step.after].value - series.levels[step.before].value;
    return std::min(before.size(), after.size()) >= least &&
           (median(std::move(after)) - median(std::move(before))) / size >= 0.5;
}

/// Whether the results on each side of a step keep coming back to the level of the other side.
bool keeps_flipping(const stats::Partition::Change& step, const Segmentation& series) {
    const auto& before = series.levels[step.before];
    const auto& after = series.levels[step.after];
    const auto visits = [&](std::size_t first, std::size_t end, double level) {
        return std::ranges::count_if(std::span(series.values).subspan(first, end - first), [&](double value) {
            return std::abs(value - level) < std::abs(after.value - before.value) / 4;
        });
    };
    return visits(before.end - std::min(before.size(), recent_results), before.end, after.value) > 1 &&
           visits(after.first, after.first + std::min(after.size(), recent_results), before.value) > 1;
}

/// Kinds of machine may be mistaken, so a step that rests on their offsets, and that a reader would look for in the
/// chart, must show in the results as they were measured too.
bool is_shown_as_measured(const stats::Partition::Change& step, const Segmentation& series) {
    constexpr double sought_size = 0.09;
    constexpr std::size_t near = 2 * stats::least_level;
    const auto place = step.cut.first;
    const auto first = place - std::min(place, near);
    const auto end = std::min(series.values.size(), place + near);
    const double size = series.levels[step.after].value - series.levels[step.before].value;
    const auto offsets = std::span(series.offsets).subspan(first, end - first);
    if (step.cut.is_drift || std::abs(size) < sought_size || series.hosts[place].name != 0 ||
        std::ranges::all_of(offsets, [](double offset) { return offset == 0; })) {
        return true;
    }
    // Two kinds that were taken for one.
    if (!step.cut.is_stay && std::abs(size) > stats::large_size && keeps_flipping(step, series)) {
        return false;
    }
    if (keeps_half(step, stats::least_level, {}, series) || keeps_half(step, near, {}, series)) {
        return true;
    }
    // A mix of hosts may hide a step for a while, but hardly one of a half.
    const bool may_be_hidden = std::abs(size) < std::log(1.5) || end - place < near;
    return may_be_hidden &&
           std::ranges::any_of(std::span(series.hosts).subspan(place, end - place),
                               [&](stats::Host host) { return keeps_half(step, 2 * near, host, series); });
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
    if (results > 2 && move.change && move.after > 0) {
        const double factor = std::exp(stats::Estimate{0, error, real(results - 2)}.margin());
        move.interval = {(1 + *move.change) / factor - 1, (1 + *move.change) * factor - 1};
    }
}

} // namespace regress::analysis
