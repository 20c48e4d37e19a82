#include "analysis/views/rows.h"

#include "model/conditions.h"
#include "model/names.h"
#include "signals/cause.h"
#include "stats/levels/partition.h"
#include "support/text.h"

namespace regress::analysis {
namespace {

/// Empty if none changed.
std::string packages_phrase(const SignalView& signal) {
    if (signal.packages.empty()) {
        return {};
    }
    if (signal.packages.size() == 1) {
        return "the package " + signal.packages[0].name;
    }
    return "one of " + text::count(signal.packages.size(), "package");
}

/// Empty unless the move follows the host or the clock.
std::string condition_phrase(const SignalView& signal) {
    const auto& lead = signal.episodes[0];
    if (const auto host = host_of(signal.end); lead.grounds.follows_host && !host.empty()) {
        return "the host " + host;
    }
    if (signals::clock_explains(lead)) {
        return "the clock";
    }
    return {};
}

std::string environment_phrase(const SignalView& signal) {
    if (auto condition = condition_phrase(signal); !condition.empty()) {
        return condition;
    }
    std::vector<std::string> facts;
    for (const auto& fact : signal.environment) {
        if (std::ranges::none_of(signal.packages,
                                 [&](const Difference& package) { return fact.name.starts_with(package.name); })) {
            facts.push_back(fact.name);
        }
    }
    if (!facts.empty()) {
        return "the machine (" + text::join(facts, ", ") + ")";
    }
    if (!signal.packages.empty()) {
        return packages_phrase(signal);
    }
    if (signal.has_new_code()) {
        return "the machine";
    }
    return "the machine, as the commit stayed the same";
}

/// The runs of a series' results from one run on.
std::vector<RunIndex> result_runs_from(RunIndex first, const Series& series) {
    std::vector<RunIndex> runs;
    for (const auto& point : series.points) {
        if (point.run >= first && point.status == Status::ok) {
            runs.push_back(point.run);
        }
    }
    return runs;
}

} // namespace

Sequel sequel_of(const Episode& episode) {
    if (!episode.stands() || episode.is_undone()) {
        return Sequel::back;
    }
    if (episode.has_shrunk()) {
        return Sequel::shrunk;
    }
    if (episode.has_moved_on()) {
        return Sequel::grown;
    }
    return Sequel::holds;
}

std::string status_word(const SignalView& signal) {
    if (signal.state != SignalState::ongoing) {
        return std::string(name(signal.state));
    }
    if (signal.decision && signal.decision->verdict != "linked") {
        return text::replace_all(signal.decision->verdict, "-", " ");
    }
    return signal.is_open ? "open" : "settled";
}

std::vector<std::string> lists_with(const SignalView& signal) {
    std::vector<std::string> lists;
    if (signal.kind == Kind::missing) {
        lists.emplace_back("stopped");
    } else if (signal.kind == Kind::variance) {
        lists.emplace_back("noise");
    } else if (signal.kind == Kind::unstable) {
        lists.emplace_back("unstable");
    } else if (signal.is_regression()) {
        lists.emplace_back("regressions");
    } else if (signal.cause != Cause::environment) {
        lists.emplace_back("improvements");
    }
    if (signal.cause == Cause::environment) {
        lists.emplace_back("environment");
    }
    return lists;
}

std::string likely_cause(const SignalView& signal, const Bisected& bisected) {
    if (!bisected.package.empty()) {
        return "the package " + bisected.package;
    }
    if (bisected.is_commit || (signal.decision && !signal.decision->culprit.empty())) {
        return "the code";
    }
    if (signal.cause == Cause::environment) {
        return environment_phrase(signal);
    }
    const auto packages = packages_phrase(signal);
    if (signal.cause == Cause::code) {
        return packages.empty() ? "the code" : "the code, or " + packages;
    }
    auto machine = condition_phrase(signal);
    if (machine.empty()) {
        machine = "the machine";
    }
    if (packages.empty()) {
        return "the code or " + machine;
    }
    return "the code, " + packages + ", or " + machine;
}

std::vector<MachineOutcome> machines_reached(const SignalView& signal) {
    std::set<std::string> standing;
    for (const auto& episode : signal.leading()) {
        standing.insert(machine_of(*episode.key));
    }
    auto machines = signal.machines;
    std::erase_if(machines, [&](const MachineOutcome& machine) { return !standing.contains(machine.name); });
    return machines;
}

std::vector<FigureLine> figure_lines(const Episode& episode, const SeriesFindings& findings, const History& history) {
    using Figure = FigureLine::Figure;
    if (episode.kind == Kind::variance || has_stopped(episode.kind)) {
        return {};
    }
    const RunSpan always{.first = RunIndex(), .last = history.newest()};
    if (episode.kind == Kind::unstable) {
        return {{Figure::before, always}, {Figure::after, always}};
    }
    std::vector<FigureLine> lines{{Figure::before, always}};
    const auto first = episode.kind == Kind::drift ? episode.end_run : episode.onset_run;
    const auto later = result_runs_from(first, history.series[findings.series]);
    if (later.empty()) {
        return lines;
    }
    auto count = later.size();
    for (const auto& change : findings.changes) {
        if (change.episode.is_of_level() && change.episode.onset_run > episode.end_run) {
            const auto next = std::ranges::lower_bound(later, change.episode.onset_run);
            count = std::min(count, static_cast<std::size_t>(next - later.begin()));
        }
    }
    if (const auto sequel = sequel_of(episode); sequel == Sequel::shrunk || sequel == Sequel::grown) {
        count = std::min(count, stats::level_results);
        const auto newest = std::span(later).last(std::min(later.size(), stats::least_level));
        lines.push_back({Figure::today, {.first = newest.front(), .last = newest.back()}});
    }
    lines.push_back({Figure::after, {.first = first, .last = later[std::max<std::size_t>(count, 1) - 1]}});
    return lines;
}

bool is_same_move(const Episode& episode, const Change& change) {
    const auto& found = change.episode;
    const bool is_alike = episode.kind == found.kind || (episode.is_of_level() && found.is_of_level());
    return is_alike && episode.move.worse == found.move.worse && episode.start_run < found.onset_run &&
           change.previous_run < episode.end_run;
}

} // namespace regress::analysis
