#include "report/dashboard.h"

#include "analysis/levels/samples.h"
#include "analysis/views/cells.h"
#include "analysis/views/front_page.h"
#include "analysis/views/hosts.h"
#include "analysis/views/rows.h"
#include "model/conditions.h"
#include "model/names.h"
#include "model/runs.h"
#include "report/figures.h"
#include "report/json_values.h"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include <limits>
#include <unordered_map>

namespace regress::report {
namespace {

using Places = std::unordered_map<Key, std::size_t>;

// Iterations are kept for the newest runs until they come to this many, about 5 MB of the page.
constexpr std::size_t iteration_budget = 1'000'000;

/// Base64 of 32-bit floats: a third of the size of JSON numbers, and decoded only when a series is shown.
std::string packed(std::span<const float> values) {
    namespace iterators = boost::archive::iterators;
    using Base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
    const auto* bytes = reinterpret_cast<const char*>(values.data());
    return {Base64(bytes), Base64(bytes + values.size_bytes())};
}

/// A missing result is NaN, and a failed one is infinite.
std::string packed_results(const Series& series, const History& history) {
    std::vector<float> values(history.runs.size(), std::numeric_limits<float>::quiet_NaN());
    for (const auto& point : series.points) {
        if (point.status == Status::ok) {
            values[point.run] = static_cast<float>(point.value);
        } else if (point.status != Status::skipped) {
            values[point.run] = std::numeric_limits<float>::infinity();
        }
    }
    return packed(values);
}

/// A series' episodes, each with its signal's place.
using EpisodesOfSeries = std::vector<std::pair<std::size_t, const Episode*>>;

Json page_change(const Change& change, const EpisodesOfSeries& told) {
    const auto& episode = change.episode;
    Json value{{"start", episode.start_run.value()}, {"run", episode.onset_run.value()},
               {"end", episode.end_run.value()},     {"kind", name(episode.kind)},
               {"before", episode.move.before},      {"after", episode.move.after},
               {"worse", episode.move.worse}};
    const auto same =
        std::ranges::find_if(told, [&](const auto& entry) { return analysis::is_same_move(*entry.second, change); });
    if (same != told.end()) {
        value["signal"] = same->first;
    }
    return value;
}

void add_cells(Json& value, const analysis::CellTable& table) {
    std::string moved;
    for (const bool has_moved : table.has_moved) {
        moved += has_moved ? '1' : '0';
    }
    value["moved"] = moved;
    value["nearest"] = list_of(table.nearest_levels, [](const auto& level) { return or_null(level); });
    if (const auto& newest = table.newest) {
        value["newest"] = Json{newest->run.value(), newest->low, newest->high};
    }
}

Json series_value(const SeriesFindings& findings, const History& history, const analysis::HostLegend& legend,
                  const EpisodesOfSeries& told) {
    const auto& series = history.series[findings.series];
    const auto& chart = findings.chart;
    const auto levels = list_of(chart.levels, [](const Chart::Level& level) {
        return Json{level.first_run.value(), level.value};
    });
    const auto factors = list_of(analysis::factor_changes(series, chart, legend), [](const Chart::Factor& factor) {
        return Json{factor.run.value(), factor.value};
    });
    const auto gaps = list_of(analysis::gaps_of(series, history.runs), [](const analysis::RunSpan& gap) {
        return Json{gap.first.value(), gap.last.value()};
    });
    auto value =
        joined(key_value(findings.key),
               {{"label", label(*findings.key)},
                {"workload", workload_of(*findings.key)},
                {"machine", machine_of(*findings.key)},
                {"spikes", list_of(chart.apart, [](RunIndex run) { return run.value(); })},
                {"factors", factors},
                {"gaps", gaps},
                {"noise", findings.noise},
                {"lowerIsBetter", findings.better == Better::lower},
                {"values", packed_results(series, history)},
                {"levels", levels},
                {"changes", list_of(findings.changes, [&](const Change& change) { return page_change(change, told); })},
                {"iterations", Json::object()}});
    if (analysis::is_sparse(findings, history)) {
        value["sparse"] = true;
    }
    if (findings.points < analysis::least_results) {
        value["short"] = true;
    }
    add_cells(value, analysis::cell_table(series, findings));
    return value;
}

Json legend_value(const analysis::HostLegend& legend) {
    return {{"toldBy", name_from(std::array{"host", "cpu", "results"}, legend.told_by)},
            {"names", legend.names},
            {"kinds", legend.entries},
            {"groups", legend.groups}};
}

/// Gives each machine's hosts once, and each series its machine's place among them.
void add_page_series(Json& data, const Dashboard& dashboard) {
    std::unordered_map<Key, EpisodesOfSeries> told;
    for (std::size_t i = 0; i < dashboard.signals.size(); ++i) {
        for (const auto& episode : dashboard.signals[i].episodes) {
            told[episode.key].emplace_back(i, &episode);
        }
    }
    std::vector<analysis::HostLegend> legends;
    std::map<const MachineRuns*, std::size_t> pools;
    auto series = Json::array();
    for (const auto& findings : dashboard.findings) {
        const auto [pool, is_new] = pools.emplace(findings.machine.get(), pools.size());
        if (is_new) {
            legends.push_back(analysis::legend_of(*findings.machine, dashboard.history.runs));
        }
        series.push_back(series_value(findings, dashboard.history, legends[pool->second], told[findings.key]));
        series.back()["pool"] = pool->second;
    }
    data["pools"] = list_of(legends, legend_value);
    data["series"] = std::move(series);
}

void add_iterations(Json& series, const Dashboard& dashboard, const Places& places) {
    std::size_t kept = 0;
    for (auto run = dashboard.history.runs.size(); run-- > 0 && kept < iteration_budget;) {
        for (const auto& measurement : dashboard.load(run).measurements) {
            ++kept;
            for (const auto& trial : measurement.trials) {
                if (trial.iterations.size() > 1 && places.contains(measurement.key) && kept < 2 * iteration_budget) {
                    series[places.at(measurement.key)]["iterations"][std::to_string(run)].push_back(
                        {trial.warmup, packed(std::vector<float>(trial.iterations.begin(), trial.iterations.end()))});
                    kept += trial.iterations.size() + 10;
                }
            }
        }
    }
}

Json mark_value(const analysis::EnvironmentMark& mark) {
    const auto& [name, before, after] = mark.difference;
    return {{"run", mark.run.value()}, {"name", name}, {"before", before}, {"after", after}};
}

/// The run's own, or else its commit's.
std::optional<double> page_date(const RunInfo& run, const Dashboard& dashboard) {
    if (has_date(run)) {
        return run.time;
    }
    if (const auto known = dashboard.commits.find(run.commit); known != dashboard.commits.end()) {
        return static_cast<double>(known->second.commit.time);
    }
    return std::nullopt;
}

Json page_run(const RunInfo& run, const Dashboard& dashboard) {
    Json value{
        {"name", run_name(run)}, {"id", run.id}, {"commit", run.commit}, {"time", or_null(page_date(run, dashboard))}};
    if (const auto conditions = conditions_in(run.environment); !conditions.empty()) {
        value["conditions"] = conditions;
    }
    if (const auto known = dashboard.commits.find(run.commit); known != dashboard.commits.end()) {
        value["pullRequest"] = or_null(known->second.commit.pull_request);
        value["subject"] = known->second.commit.subject;
        value["tag"] = known->second.tag;
    }
    return value;
}

void add_to_member(Json& value, const Episode& episode, const Dashboard& dashboard, const Places& places) {
    value["runs"] = {{"start", episode.start_run.value()},
                     {"onset", episode.onset_run.value()},
                     {"end", episode.end_run.value()},
                     {"base", episode.base_run.value()}};
    value["label"] = label(*episode.key);
    value["today"] = episode.remaining().after;
    value["sequel"] = name_from(std::array{"holds", "shrunk", "grown", "back"}, analysis::sequel_of(episode));
    value["resultsBack"] = episode.grounds.results_back;
    value["series"] = nullptr;
    value["lines"] = Json::array();
    const auto place = places.find(episode.key);
    if (place == places.end()) {
        return;
    }
    value["series"] = place->second;
    for (const auto& line : analysis::figure_lines(episode, dashboard.findings[place->second], dashboard.history)) {
        value["lines"].push_back(Json::array({name_from(std::array{"before", "after", "today"}, line.figure),
                                              line.runs.first.value(), line.runs.last.value()}));
    }
}

analysis::Bisected first_culprit(const Json& bisection) {
    const auto culprits = bisection.find("culprits");
    if (culprits == bisection.end() || !culprits->is_array() || culprits->empty()) {
        return {};
    }
    const auto text_of = [&culprit = culprits->front()](const char* field) {
        const auto found = culprit.find(field);
        return found != culprit.end() && found->is_string() ? found->get<std::string>() : std::string();
    };
    return {.package = text_of("package"), .is_commit = !text_of("commit").empty()};
}

Json page_signal(const SignalView& signal, const Dashboard& dashboard, const Places& places) {
    auto value = signal_value(signal);
    value["runs"] = {
        {"start", signal.start_run.value()}, {"onset", signal.onset_run.value()}, {"end", signal.end_run.value()}};
    value["status"] = analysis::status_word(signal);
    value["lists"] = analysis::lists_with(signal);
    value["reach"] = list_of(analysis::machines_reached(signal), [&](const MachineOutcome& machine) {
        return Json{{"machine", machine.name}, {"change", has_stopped(signal.kind) ? Json() : or_null(machine.change)}};
    });
    value["harm"] = signal.harm;
    value["formerIds"] = signal.former_ids;
    value["commitCount"] = signal.commit_count;
    if (signal.profile) {
        value["profile"] = joined(value["profile"], flame_value(signal.profile->explanation));
        value["profile"]["label"] = label(*signal.profile->key);
    }
    for (std::size_t i = 0; i < signal.episodes.size(); ++i) {
        add_to_member(value["benchmarks"][i], signal.episodes[i], dashboard, places);
    }
    analysis::Bisected bisected;
    if (const auto found = dashboard.follow_ups.find(signal.id); found != dashboard.follow_ups.end()) {
        value["issue"] = found->second.issue_url;
        if (auto bisection = Json::parse(found->second.bisection_json, nullptr, false); bisection.is_object()) {
            bisection.erase("markdown");
            bisected = first_culprit(bisection);
            value["bisection"] = std::move(bisection);
        }
    }
    value["likelyCause"] = analysis::likely_cause(signal, bisected);
    return value;
}

Json suite_value(const analysis::SuiteLevel& suite) {
    const auto since_value = [](const analysis::SuiteLevel::Since& since) {
        Json value{{"run", since.run.value()}};
        if (const auto& move = since.move) {
            value["move"] = {{"before", move->before}, {"after", move->after}, {"unit", ""}, {"worse", move->worse}};
        }
        return value;
    };
    return {{"benchmarks", suite.benchmarks},
            {"lowerIsBetter", suite.better == Better::lower},
            {"levels", suite.levels},
            {"since", list_of(suite.since, since_value)}};
}

void add_front_page(Json& data, const Dashboard& dashboard) {
    const auto& history = dashboard.history;
    std::vector<std::optional<double>> dates;
    dates.reserve(history.runs.size());
    for (const auto& run : history.runs) {
        dates.push_back(page_date(run, dashboard));
    }
    const auto machines = analysis::machine_reports(history, dashboard.findings);
    auto front = analysis::front_page(history, dashboard.findings, dashboard.signals, machines, dates);
    data["front"] = {{"month", front.month.value()},
                     {"urgent", front.urgent},
                     {"suspected", front.suspected},
                     {"settled", front.settled},
                     {"improved", front.improved},
                     {"stopped", front.notes.stopped},
                     {"noisier", front.notes.noisier},
                     {"unstable", front.notes.unstable},
                     {"silent", front.notes.silent_machines},
                     {"suite", front.suite ? suite_value(*front.suite) : Json()}};
    data["machines"] = list_of(machines, [&](const analysis::MachineReport& machine) {
        return Json{{"name", machine.name},
                    {"last", machine.last_run.value()},
                    {"isSilent", machine.is_silent},
                    {"urgent", front.urgent_by_machine[machine.name]}};
    });
}

} // namespace

std::string dashboard_page(const Dashboard& dashboard) {
    const auto& history = dashboard.history;
    Places places;
    for (const auto& findings : dashboard.findings) {
        places.emplace(findings.key, places.size());
    }
    Json data{{"title", dashboard.title},
              {"commitUrl", dashboard.commit_url},
              {"runs", list_of(history.runs, [&](const RunInfo& run) { return page_run(run, dashboard); })},
              {"recentResults", analysis::recent_results},
              {"environment", list_of(analysis::environment_marks(history.runs), mark_value)},
              {"signals", list_of(dashboard.signals,
                                  [&](const SignalView& signal) { return page_signal(signal, dashboard, places); })},
              {"excluded", list_of(dashboard.excluded, [&](const auto& entry) {
                   return joined(page_run(entry.first, dashboard), {{"reason", entry.second}});
               })}};
    add_front_page(data, dashboard);
    // Last, since a new member may copy all the others.
    add_page_series(data, dashboard);
    add_iterations(data["series"], dashboard, places);
    return page(data);
}

} // namespace regress::report
