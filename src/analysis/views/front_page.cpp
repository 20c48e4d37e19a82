#include "analysis/views/front_page.h"

#include "analysis/views/harm.h"
#include "stats/levels/partition.h"

#include <cmath>

namespace regress::analysis {
namespace {

constexpr std::size_t days_in_month = 30;
constexpr std::size_t days_in_year = 365;

/// The last run that is so many days older than the newest, or else the first.
RunIndex run_days_ago(std::size_t days, std::span<const std::optional<double>> dates) {
    constexpr double day = 86400;
    auto run = RunIndex(dates.size()) - 1;
    const auto now = dates.back();
    if (!now) {
        return run.back(days);
    }
    while (run > RunIndex() && dates[run].value_or(0) > *now - day * static_cast<double>(days)) {
        --run;
    }
    return run;
}

/// Whether something of it stands, in a series that still reports, and it is likelier than not to be real.
bool deserves_row(const SignalView& signal) {
    return signal.current > 0 && signal.probability() >= 0.5 && signal.kind != Kind::missing &&
           !is_of_noise(signal.kind);
}

bool may_share_cause(const SignalView& first, const SignalView& second) {
    return (first.cause == Cause::environment) == (second.cause == Cause::environment) &&
           first.start_run < second.end_run && second.start_run < first.end_run;
}

/// The sharpest signals say where a cause lies, and a vaguer one joins the nearest. The most harm comes first.
std::vector<SignalRow> rows_by_cause(std::vector<std::size_t> chosen, std::span<const SignalView> signals) {
    std::ranges::stable_sort(chosen, {}, [&](std::size_t i) { return signals[i].end_run - signals[i].start_run; });
    std::vector<SignalRow> rows;
    for (const auto place : chosen) {
        const auto& signal = signals[place];
        const auto gap = [&](const SignalRow& row) {
            const auto onset = signals[row[0]].onset_run;
            return std::max(onset, signal.onset_run) - std::min(onset, signal.onset_run);
        };
        SignalRow* nearest = nullptr;
        for (auto& row : rows) {
            if (std::ranges::all_of(row, [&](std::size_t i) { return may_share_cause(signals[i], signal); }) &&
                (nearest == nullptr || gap(row) < gap(*nearest))) {
                nearest = &row;
            }
        }
        if (nearest == nullptr) {
            nearest = &rows.emplace_back();
        }
        nearest->push_back(place);
    }
    for (auto& row : rows) {
        std::ranges::stable_sort(row, std::greater{}, [&](std::size_t i) { return signals[i].harm; });
    }
    std::ranges::stable_sort(rows, std::greater{}, [&](const SignalRow& row) {
        double harm = 0;
        for (const auto i : row) {
            harm = std::hypot(harm, signals[i].harm);
        }
        return harm;
    });
    return rows;
}

/// Age makes a regression the new normal, but one that nobody has decided, and that left a half more, should not go
/// unseen.
std::vector<SignalRow> largest_settled(std::span<const SignalView> signals) {
    constexpr std::size_t most = 3;
    const auto harm_without_age = [&](const SignalRow& row) {
        const auto& signal = signals[row[0]];
        return harm_of(signal, signal.end, signal.end_run);
    };
    std::vector<SignalRow> rows;
    for (std::size_t i = 0; i < signals.size(); ++i) {
        const auto& signal = signals[i];
        const bool is_settled = signal.state == SignalState::ongoing && !signal.is_open && !signal.decision;
        if (is_settled && deserves_row(signal) && signal.is_regression() && signal.cause == Cause::code &&
            is_of_level(signal.kind) && harm_without_age({i}) > std::log(1.5)) {
            rows.push_back({i});
        }
    }
    std::ranges::stable_sort(rows, std::greater{}, harm_without_age);
    rows.resize(std::min(rows.size(), most));
    return rows;
}

void add_signal_rows(FrontPage& page, std::span<const SignalView> signals) {
    constexpr std::size_t most_improvements = 5;
    std::vector<std::size_t> urgent;
    std::vector<std::size_t> suspected;
    std::vector<std::size_t> improved;
    for (std::size_t i = 0; i < signals.size(); ++i) {
        const auto& signal = signals[i];
        if (!deserves_row(signal)) {
            continue;
        }
        const bool is_recent = signal.onset_run >= page.month;
        const bool is_worse = signal.episodes[0].move.worse;
        if (signal.state == SignalState::suspected) {
            if (is_recent && is_worse) {
                suspected.push_back(i);
            }
        } else if (is_worse) {
            if (signal.is_open) {
                urgent.push_back(i);
            }
        } else if (is_recent && !(signal.decision && signal.decision->verdict == "false-alarm")) {
            improved.push_back(i);
        }
    }
    page.urgent = rows_by_cause(std::move(urgent), signals);
    page.suspected = rows_by_cause(std::move(suspected), signals);
    page.settled = largest_settled(signals);
    page.improved = rows_by_cause(std::move(improved), signals);
    page.improved.resize(std::min(page.improved.size(), most_improvements));
}

std::map<std::string, std::size_t> rows_on_machines(std::span<const SignalRow> rows,
                                                    std::span<const SignalView> signals) {
    std::map<std::string, std::size_t> counts;
    for (const auto& row : rows) {
        std::set<std::string> machines;
        for (const auto i : row) {
            for (const auto& episode : signals[i].leading()) {
                machines.insert(machine_of(*episode.key));
            }
        }
        for (const auto& machine : machines) {
            ++counts[machine];
        }
    }
    return counts;
}

/// How many benchmarks are the worse for an open signal of one kind that began at `since` or later.
std::size_t benchmarks_with(Kind kind, RunIndex since, std::span<const SignalView> signals) {
    std::set<std::string> workloads;
    for (const auto& signal : signals) {
        if (signal.kind != kind || !signal.is_open || signal.state == SignalState::suspected ||
            signal.onset_run < since) {
            continue;
        }
        for (const auto& episode : std::span(signal.episodes).first(signal.current)) {
            if (episode.move.worse || kind == Kind::unstable) {
                workloads.insert(workload_of(*episode.key));
            }
        }
    }
    return workloads.size();
}

SideNotes side_notes(std::span<const SignalView> signals, std::span<const MachineReport> machines, RunIndex month) {
    SideNotes notes{.stopped = benchmarks_with(Kind::missing, month, signals),
                    .noisier = benchmarks_with(Kind::variance, month, signals),
                    .unstable = benchmarks_with(Kind::unstable, RunIndex(), signals)};
    for (const auto& machine : machines) {
        if (machines.size() > 1 && machine.is_silent && machine.last_run >= month) {
            ++notes.silent_machines;
        }
    }
    return notes;
}

bool counts_in_suite(const SeriesFindings& series, const History& history) {
    const auto& levels = series.chart.levels;
    return !levels.empty() && !is_sparse(series, history) &&
           std::ranges::all_of(levels, [](const Chart::Level& level) { return level.value > 0; }) &&
           still_reports(history.series[series.series], history.runs);
}

std::optional<SuiteLevel> suite_level(const History& history, std::span<const SeriesFindings> findings,
                                      std::span<const std::optional<double>> dates) {
    // This rounds to 0.0%.
    constexpr double least_written = 0.0005;
    SuiteLevel suite;
    std::size_t lower_is_better = 0;
    std::vector<double> losses(history.runs.size()); // at each run, as summed logarithms
    for (const auto& series : findings) {
        if (!counts_in_suite(series, history)) {
            continue;
        }
        ++suite.benchmarks;
        lower_is_better += static_cast<std::size_t>(series.better == Better::lower);
        const double sign = series.better == Better::lower ? 1 : -1;
        const auto& levels = series.chart.levels;
        for (std::size_t i = 1; i < levels.size(); ++i) {
            losses[levels[i].first_run] += sign * distance(levels[i - 1].value, levels[i].value);
        }
    }
    if (suite.benchmarks == 0) {
        return std::nullopt;
    }
    double sign = 1;
    if (2 * lower_is_better < suite.benchmarks) {
        suite.better = Better::higher;
        sign = -1;
    }
    double total = 0;
    for (const double loss : losses) {
        total += loss;
        suite.levels.push_back(std::exp(sign * total / static_cast<double>(suite.benchmarks)));
    }
    for (const auto run : {run_days_ago(days_in_month, dates), run_days_ago(days_in_year, dates), RunIndex()}) {
        if (!suite.since.empty() && suite.since.back().run == run) {
            continue;
        }
        suite.since.push_back({.run = run});
        const auto move = move_between(suite.levels[run], suite.levels.back(), suite.better);
        if (size_of(move) >= least_written) {
            suite.since.back().move = move;
        }
    }
    return suite;
}

} // namespace

FrontPage front_page(const History& history, std::span<const SeriesFindings> findings,
                     std::span<const SignalView> signals, std::span<const MachineReport> machines,
                     std::span<const std::optional<double>> dates) {
    assert(!dates.empty() && dates.size() == history.runs.size());
    // With few runs in a month, a change is only confirmed once it is older than that.
    FrontPage page{.month = std::min(run_days_ago(days_in_month, dates), history.newest().back(stats::least_level))};
    add_signal_rows(page, signals);
    page.urgent_by_machine = rows_on_machines(page.urgent, signals);
    page.notes = side_notes(signals, machines, page.month);
    page.suite = suite_level(history, findings, dates);
    return page;
}

} // namespace regress::analysis
