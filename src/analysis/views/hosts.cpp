#include "analysis/views/hosts.h"

#include "model/conditions.h"
#include "model/environment.h"

#include <map>

namespace regress::analysis {
namespace {

std::map<std::string, std::size_t> tally_of(std::span<const std::string> names) {
    std::map<std::string, std::size_t> counts;
    for (const auto& name : names) {
        ++counts[name];
    }
    return counts;
}

/// A name for each of the machine's runs. None unless most had a host that recurs, as a cloud's runners do not.
std::vector<std::string> recurring_hosts(const MachineRuns& machine, std::span<const RunInfo> runs) {
    std::vector<std::string> names;
    for (const auto run : machine.runs) {
        names.push_back(host_of(runs[run]));
    }
    const auto counts = tally_of(names);
    std::size_t recurring = 0;
    for (auto& name : names) {
        if (name.empty()) {
            name = "not recorded";
        } else if (counts.at(name) == 1) {
            name = "seen once";
        } else {
            ++recurring;
        }
    }
    const auto hosts =
        std::ranges::count_if(counts, [](const auto& entry) { return !entry.first.empty() && entry.second > 1; });
    if (hosts < 2 || 2 * recurring < names.size()) {
        return {};
    }
    return names;
}

/// A name for each of the machine's runs. None unless they record several CPUs.
std::vector<std::string> differing_cpus(const MachineRuns& machine, std::span<const RunInfo> runs) {
    std::vector<std::string> names;
    for (const auto run : machine.runs) {
        names.push_back(cpu_of(runs[run]));
    }
    auto counts = tally_of(names);
    counts.erase("");
    if (counts.size() < 2) {
        return {};
    }
    std::ranges::replace(names, std::string(), std::string("not recorded"));
    return names;
}

std::pair<ToldBy, std::vector<std::string>> host_names(const MachineRuns& machine, std::span<const RunInfo> runs) {
    if (auto hosts = recurring_hosts(machine, runs); !hosts.empty()) {
        return {ToldBy::host, std::move(hosts)};
    }
    if (auto cpus = differing_cpus(machine, runs); !cpus.empty()) {
        return {ToldBy::cpu, std::move(cpus)};
    }
    std::vector<std::string> kinds;
    for (const auto run : machine.runs) {
        kinds.push_back(std::to_string(machine.kinds[run]));
    }
    return {ToldBy::results, std::move(kinds)};
}

} // namespace

HostLegend legend_of(const MachineRuns& machine, std::span<const RunInfo> runs) {
    const auto [told_by, names] = host_names(machine, runs);
    HostLegend legend{.told_by = told_by,
                      .entries = std::vector<std::uint32_t>(runs.size()),
                      .groups = std::vector<std::uint32_t>(runs.size())};
    const auto counts = tally_of(names);
    for (const auto& entry : counts) {
        legend.names.push_back(entry.first);
    }
    std::ranges::stable_sort(legend.names, std::greater{}, [&](const std::string& name) { return counts.at(name); });
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> groups;
    for (std::size_t i = 0; i < names.size(); ++i) {
        const auto run = machine.runs[i];
        const auto entry = static_cast<std::uint32_t>(std::ranges::find(legend.names, names[i]) - legend.names.begin());
        const auto next_group = static_cast<std::uint32_t>(groups.size());
        legend.entries[run] = entry;
        legend.groups[run] = groups.try_emplace({entry, machine.kinds[run]}, next_group).first->second;
    }
    if (told_by == ToldBy::results) {
        legend.names.resize(std::max<std::size_t>(1, legend.names.size()));
        for (std::size_t i = 0; i < legend.names.size(); ++i) {
            legend.names[i] = "kind " + std::to_string(i + 1);
        }
    }
    return legend;
}

std::vector<Chart::Factor> factor_changes(const Series& series, const Chart& chart, const HostLegend& legend) {
    std::vector<Chart::Factor> changes;
    if (chart.factors.empty()) {
        return changes;
    }
    std::map<std::uint32_t, double> latest; // by group
    auto next = chart.factors.begin();
    for (const auto& point : series.points) {
        if (point.status != Status::ok) {
            continue;
        }
        double factor = 1;
        if (next != chart.factors.end() && next->run == point.run) {
            factor = next->value;
            ++next;
        }
        auto& known = latest.try_emplace(legend.groups[point.run], 1).first->second;
        if (known != factor) {
            known = factor;
            changes.push_back({.run = point.run, .value = factor});
        }
    }
    return changes;
}

std::vector<EnvironmentMark> environment_marks(std::span<const RunInfo> runs) {
    constexpr std::size_t lately = 30;
    // A fact that is new in more runs than this, such as a container's name, says nothing.
    const std::size_t most_marks = std::max<std::size_t>(3, runs.size() / 4);
    std::map<std::pair<std::string, std::string>, RunIndex> last_seen;
    std::map<std::string, std::vector<EnvironmentMark>> by_name;
    for (RunIndex run(1); run < runs.size(); ++run) {
        for (const auto& change : environment_changes(runs[run - 1], runs[run])) {
            last_seen[{change.name, change.before}] = run - 1;
            const auto seen = last_seen.find({change.name, change.after});
            if (seen == last_seen.end() || seen->second + lately < run) {
                by_name[change.name].push_back({.run = run, .difference = change});
            }
        }
    }
    std::vector<EnvironmentMark> marks;
    for (const auto& [name, own] : by_name) {
        if (own.size() <= most_marks) {
            marks.insert(marks.end(), own.begin(), own.end());
        }
    }
    return marks;
}

} // namespace regress::analysis
