#include "report/dashboard.h"

#include "analysis/levels/segment.h"
#include "model/environment.h"
#include "model/names.h"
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

/// A missing result is NaN, and a failed one is infinite. Levels are given where they change.
Json series_value(const SeriesFindings& findings, const History& history) {
    std::vector<float> values(history.runs.size(), std::numeric_limits<float>::quiet_NaN());
    for (const auto& point : history.series[findings.series].points) {
        if (point.status == Status::ok) {
            values[point.run] = static_cast<float>(point.value);
        } else if (point.status != Status::skipped) {
            values[point.run] = std::numeric_limits<float>::infinity();
        }
    }
    const auto& chart = findings.chart;
    const auto levels = list_of(chart.levels, [](const Chart::Level& level) {
        return Json{level.first_run.value(), level.value};
    });
    const auto factors = list_of(chart.factors, [](const Chart::Factor& factor) {
        return Json{factor.run.value(), factor.value};
    });
    const auto change_of = [](const Change& change) -> Json {
        const auto& episode = change.episode;
        return {{"start", episode.start_run.value()}, {"previous", change.previous_run.value()},
                {"run", episode.onset_run.value()},   {"end", episode.end_run.value()},
                {"kind", name(episode.kind)},         {"before", episode.move.before},
                {"after", episode.move.after},        {"worse", episode.move.worse}};
    };
    return joined(key_value(findings.key), {{"label", label(*findings.key)},
                                            {"workload", workload_of(*findings.key)},
                                            {"machine", machine_of(*findings.key)},
                                            {"count", findings.points},
                                            {"spikes", list_of(chart.apart, [](RunIndex run) { return run.value(); })},
                                            {"factors", factors},
                                            {"noise", findings.noise},
                                            {"least", findings.min_effect},
                                            {"lowerIsBetter", findings.better == Better::lower},
                                            {"values", packed(values)},
                                            {"levels", levels},
                                            {"changes", list_of(findings.changes, change_of)},
                                            {"iterations", Json::object()}});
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

/// The facts that took a value which they had not had lately. A pool's machines take turns, and that is no news.
Json environment_marks(std::span<const RunInfo> runs) {
    constexpr std::size_t lately = 30;
    // A fact that is new in more runs than this, such as a container's name, says nothing.
    const std::size_t most_marks = std::max<std::size_t>(3, runs.size() / 4);
    std::map<std::pair<std::string, std::string>, std::size_t> last_seen;
    std::map<std::string, std::vector<Json>> by_name;
    for (std::size_t run = 1; run < runs.size(); ++run) {
        for (const auto& [name, before, after] : environment_changes(runs[run - 1], runs[run])) {
            last_seen[{name, before}] = run - 1;
            if (const auto seen = last_seen.find({name, after});
                seen == last_seen.end() || seen->second + lately < run) {
                by_name[name].push_back({{"run", run}, {"name", name}, {"before", before}, {"after", after}});
            }
        }
    }
    auto marks = Json::array();
    for (const auto& [name, own] : by_name) {
        if (own.size() <= most_marks) {
            std::ranges::copy(own, std::back_inserter(marks));
        }
    }
    return marks;
}

/// Gives each machine's kinds once, and each series its machine's place among them.
Json kinds_of_machines(Json& series, const Dashboard& dashboard) {
    auto machines = Json::array();
    std::map<const MachineRuns*, std::size_t> places;
    for (std::size_t i = 0; i < dashboard.findings.size(); ++i) {
        const auto& machine = dashboard.findings[i].machine;
        const auto [place, is_new] = places.emplace(machine.get(), places.size());
        if (is_new) {
            machines.push_back(machine->kinds);
        }
        series[i]["pool"] = place->second;
    }
    return machines;
}

Json page_run(const RunInfo& run, const Dashboard& dashboard) {
    Json value{{"name", run_name(run)},
               {"id", run.id},
               {"commit", run.commit},
               {"time", has_date(run) ? or_null(run.time) : Json()},
               {"cpu", cpu_of(run)}};
    if (const auto known = dashboard.commits.find(run.commit); known != dashboard.commits.end()) {
        value["time"] = has_date(run) ? value["time"] : Json(known->second.commit.time);
        value["pullRequest"] = or_null(known->second.commit.pull_request);
        value["subject"] = known->second.commit.subject;
        value["tag"] = known->second.tag;
    }
    return value;
}

Json page_signal(const SignalView& signal, const Dashboard& dashboard, const Places& places) {
    auto value = signal_value(signal);
    value["runs"] = {
        {"start", signal.start_run.value()}, {"onset", signal.onset_run.value()}, {"end", signal.end_run.value()}};
    value["current"] = signal.current;
    value["harm"] = signal.harm;
    value["formerIds"] = signal.former_ids;
    value["commitCount"] = signal.commit_count;
    if (signal.profile) {
        value["profile"] = joined(value["profile"], flame_value(signal.profile->explanation));
        value["profile"]["label"] = label(*signal.profile->key);
    }
    for (std::size_t i = 0; i < signal.episodes.size(); ++i) {
        const auto& episode = signal.episodes[i];
        const auto* key = episode.key;
        value["benchmarks"][i]["runs"] = {{"start", episode.start_run.value()},
                                          {"onset", episode.onset_run.value()},
                                          {"end", episode.end_run.value()},
                                          {"base", episode.base_run.value()}};
        value["benchmarks"][i]["shrunk"] = episode.has_shrunk();
        value["benchmarks"][i]["label"] = label(*key);
        value["benchmarks"][i]["series"] = places.contains(key) ? Json(places.at(key)) : Json();
    }
    if (const auto found = dashboard.follow_ups.find(signal.id); found != dashboard.follow_ups.end()) {
        value["issue"] = found->second.issue_url;
        if (auto bisection = Json::parse(found->second.bisection_json, nullptr, false); bisection.is_object()) {
            bisection.erase("markdown");
            value["bisection"] = std::move(bisection);
        }
    }
    return value;
}

} // namespace

std::string dashboard_page(const Dashboard& dashboard) {
    const auto& history = dashboard.history;
    Places places;
    for (const auto& findings : dashboard.findings) {
        places.emplace(findings.key, places.size());
    }
    auto series =
        list_of(dashboard.findings, [&](const SeriesFindings& findings) { return series_value(findings, history); });
    add_iterations(series, dashboard, places);
    Json data{{"title", dashboard.title},
              {"commitUrl", dashboard.commit_url},
              {"runs", list_of(history.runs, [&](const RunInfo& run) { return page_run(run, dashboard); })},
              {"recentResults", analysis::recent_results},
              {"environment", environment_marks(history.runs)},
              {"pools", kinds_of_machines(series, dashboard)},
              {"signals", list_of(dashboard.signals,
                                  [&](const SignalView& signal) { return page_signal(signal, dashboard, places); })},
              {"excluded", list_of(dashboard.excluded, [&](const auto& entry) {
                   return joined(page_run(entry.first, dashboard), {{"reason", entry.second}});
               })}};
    data["series"] = std::move(series);
    return page(data);
}

} // namespace regress::report
