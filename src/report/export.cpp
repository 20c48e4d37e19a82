#include "report/export.h"

#include "analysis/history.h"
#include "model/names.h"
#include "model/runs.h"
#include "report/json_values.h"
#include "support/text.h"

#include <fmt/core.h>

#include <set>

namespace regress::report {
namespace {

std::string cell(const std::string& text) {
    const auto guarded = !text.empty() && text::contains("=+-@'\t\r", text.substr(0, 1)) ? "'" + text : text;
    return guarded.find_first_of(",;|\"\n\r\t") == std::string::npos
               ? guarded
               : fmt::format("\"{}\"", text::replace_all(guarded, "\"", "\"\""));
}

std::string dimension(const SeriesKey& key, const std::string& name) {
    return key.dimensions.contains(name) ? key.dimensions.at(name) : "";
}

Json v3_record(const Run& run, std::size_t number, const Measurement& measurement, const std::string& repository) {
    const auto& info = run.info;
    const auto& key = *measurement.key;
    auto dependencies = Json::object();
    for (const auto& [name, source] : info.sources) {
        dependencies[name] = {{"repo", source.repository}, {"branch", ""}, {"sha", source.commit}, {"version", ""}};
    }
    const auto values = measurement.status == Status::ok ? trial_centres(measurement) : std::vector<double>{};
    return {
        {"timestamp", static_cast<std::int64_t>(std::clamp(info.time.value_or(0), 0.0, 1e12))},
        {"schema_version", "v3"},
        {"name", "regress"},
        {"repo", repository},
        {"head_branch", info.branch},
        {"head_sha", info.commit},
        {"workflow_id", run_number(info.id).value_or(0)},
        {"run_attempt", 1},
        {"job_id", 0},
        {"runners", Json::array({{{"name", machine_of(key)}, {"type", dimension(key, "os")}}})},
        {"dependencies", dependencies},
        {"benchmark",
         {{"name", info.format},
          {"mode", dimension(key, "mode")},
          {"dtype", dimension(key, "dtype")},
          {"extra_info", {{"regress_run", std::to_string(number)}}}}},
        {"model",
         {{"name", key.benchmark},
          {"type", "benchmark"},
          {"backend", dimension(key, "backend")},
          {"origins", Json::array()},
          {"extra_info", key.dimensions}}},
        {"metric",
         {{"name", key.metric},
          {"benchmark_values", values},
          {"target_value", 0},
          {"extra_info", {{"unit", key.unit}, {"better", name(key.better)}, {"status", name(measurement.status)}}}}}};
}

} // namespace

std::string export_csv(std::span<const Run> runs) {
    std::set<std::string> dimensions;
    for (const auto& run : runs) {
        for (const auto& measurement : run.measurements) {
            for (const auto& entry : measurement.key->dimensions) {
                dimensions.insert(entry.first);
            }
        }
    }
    const bool timed = std::ranges::all_of(runs, [](const Run& run) { return run.info.time.has_value(); });
    std::string table =
        std::string(timed ? "time," : "") + "run,commit,branch,benchmark,metric,unit,better,status,value";
    for (const auto& name : dimensions) {
        table += "," + cell(name);
    }
    table += '\n';
    for (std::size_t i = 0; i < runs.size(); ++i) {
        const auto& info = runs[i].info;
        const auto start = fmt::format("{}{},{},{}", timed ? fmt::format("{},", *info.time) : "", i + 1,
                                       cell(info.commit), cell(info.branch));
        for (const auto& measurement : runs[i].measurements) {
            const auto& key = *measurement.key;
            for (const double value : trial_centres(measurement)) {
                table += fmt::format("{},{},{},{},{},{},{}", start, cell(key.benchmark), cell(key.metric),
                                     cell(key.unit), name(key.better), name(measurement.status),
                                     measurement.status == Status::ok ? fmt::format("{}", value) : "");
                for (const auto& name : dimensions) {
                    table += "," + cell(dimension(key, name));
                }
                table += '\n';
            }
        }
    }
    return table;
}

std::string export_json(std::span<const Run> runs) {
    const auto trial_value = [](const Trial& trial) -> Json {
        return {{"centre", trial.centre},
                {"spread", trial.spread},
                {"count", trial.count},
                {"iterations", trial.iterations}};
    };
    const auto measurement_value = [&](const Measurement& one) {
        return joined(key_value(one.key), {{"better", name(one.key->better)},
                                           {"better_guessed", one.key->better_guessed},
                                           {"status", name(one.status)},
                                           {"value", one.value},
                                           {"trials", list_of(one.trials, trial_value)}});
    };
    const auto whole = [&](const Run& run) {
        return joined(run_value(run.info), {{"time", or_null(run.info.time)},
                                            {"measurements", list_of(run.measurements, measurement_value)}});
    };
    return dump({{"schema", 1}, {"history", list_of(runs, whole)}}, -1) + "\n";
}

std::string export_v3(std::span<const Run> runs, const std::string& repository) {
    std::string lines;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        for (const auto& measurement : runs[i].measurements) {
            lines += dump(v3_record(runs[i], i + 1, measurement, repository), -1) + "\n";
        }
    }
    return lines;
}

} // namespace regress::report
