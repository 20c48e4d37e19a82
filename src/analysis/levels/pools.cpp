#include "analysis/levels/pools.h"

namespace regress::analysis {
namespace {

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

/// The first of them, if several are as common.
double commonest(std::span<const double> offsets) {
    double best = 0;
    std::ptrdiff_t most = 0;
    // One that comes first at a place occurs only from there on.
    for (auto rest = offsets; std::ssize(rest) > most; rest = rest.subspan(1)) {
        if (const auto count = std::ranges::count(rest, rest.front()); count > most) {
            best = rest.front();
            most = count;
        }
    }
    return best;
}

} // namespace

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
    const double usual = commonest(std::span(series.offsets).last(std::min(recent_results, series.offsets.size())));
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

} // namespace regress::analysis
