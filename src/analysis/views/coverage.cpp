#include "analysis/views/coverage.h"

#include "analysis/levels/samples.h"

#include <map>

namespace regress::analysis {
namespace {

std::vector<RunIndex> runs_with_outcome(const Series& series) {
    std::vector<RunIndex> own;
    for (const auto& point : series.points) {
        if (point.status != Status::skipped) {
            own.push_back(point.run);
        }
    }
    return own;
}

/// The first run for which the last of these is too old to stand.
RunIndex lapse_after(std::span<const RunIndex> own) {
    constexpr std::size_t pauses_counted = 12;
    const auto recent = own.last(std::min(own.size(), pauses_counted + 1));
    std::size_t pause = 1;
    for (std::size_t i = 1; i < recent.size(); ++i) {
        pause = std::max(pause, recent[i] - recent[i - 1]);
    }
    return own.back() + (2 * pause + 1);
}

} // namespace

std::vector<RunSpan> gaps_of(const Series& series, std::span<const RunInfo> runs) {
    const auto own = runs_with_outcome(series);
    std::vector<RunSpan> gaps;
    RunIndex lapse;
    for (std::size_t i = 0; i < own.size(); ++i) {
        const auto& commit = runs[own[i]].commit;
        auto end = own[i];
        while (end > lapse && !commit.empty() && runs[end - 1].commit == commit) {
            --end;
        }
        if (end > lapse) {
            gaps.push_back({.first = lapse, .last = end - 1});
        }
        lapse = lapse_after(std::span(own).first(i + 1));
    }
    if (lapse < runs.size()) {
        gaps.push_back({.first = lapse, .last = RunIndex(runs.size()) - 1});
    }
    return gaps;
}

bool still_reports(const Series& series, std::span<const RunInfo> runs) {
    const auto own = runs_with_outcome(series);
    return !own.empty() && lapse_after(own) >= runs.size();
}

bool is_sparse(const SeriesFindings& series, const History& history) {
    return series.points < stats::least_level && history.runs.size() >= least_results;
}

std::vector<MachineReport> machine_reports(const History& history, std::span<const SeriesFindings> findings) {
    std::map<std::string, std::vector<bool>> took_part;
    for (const auto& series : findings) {
        auto& marks = took_part.try_emplace(machine_of(*series.key), history.runs.size()).first->second;
        for (const auto run : runs_with_outcome(history.series[series.series])) {
            marks[run] = true;
        }
    }
    std::vector<MachineReport> machines;
    for (const auto& [name, marks] : took_part) {
        std::vector<RunIndex> own;
        for (RunIndex run; run < marks.size(); ++run) {
            if (marks[run]) {
                own.push_back(run);
            }
        }
        if (!name.empty() && !own.empty()) {
            machines.push_back({.name = name, .last_run = own.back(), .is_silent = lapse_after(own) < marks.size()});
        }
    }
    return machines;
}

} // namespace regress::analysis
