#include "report/export.h"

#include "model/condense.h"
#include "model/names.h"
#include "model/runs.h"
#include "report/json_values.h"
#include "support/text.h"

#include <fmt/format.h>

namespace regress::report {
namespace {

std::string cell(const std::string& text) {
    const auto guarded = !text.empty() && text::contains("=+-@'\t\r", text.substr(0, 1)) ? "'" + text : text;
    return guarded.find_first_of(",;|\"\n\r\t") == std::string::npos && text::trim(guarded) == guarded
               ? guarded
               : fmt::format("\"{}\"", text::replace_all(guarded, "\"", "\"\""));
}

std::string dimension(const SeriesKey& key, const std::string& name) {
    return key.dimensions.contains(name) ? key.dimensions.at(name) : "";
}

/// What the columns or the records have no place for.
Json details_of(const RunInfo& run) {
    auto details = joined(run_value(run), {{"time", or_null(run.time)}, {"identity", run.identity}});
    for (const char* known : {"source", "format", "commit", "branch"}) {
        details.erase(known);
    }
    return details;
}

/// PyTorch's uploader adds the keys that a record lacks, and drops a file whose repository, workflow or job is empty
/// or 0. So what is not known is left out.
Json v3_origin(const RunInfo& run, const std::string& repository) {
    Json origin{{"schema_version", "v3"}, {"name", "regress"}};
    if (has_date(run)) {
        constexpr double latest = 1e12; // within what the database's column holds
        origin["timestamp"] = static_cast<std::int64_t>(std::min(run.time.value_or(0), latest));
    }
    for (const auto& [key, value] :
         {std::pair{"repo", repository}, {"head_branch", run.branch}, {"head_sha", run.commit}}) {
        if (!value.empty()) {
            origin[key] = value;
        }
    }
    if (const auto workflow = workflow_run(run.id).value_or(0); workflow != 0) {
        origin["workflow_id"] = workflow;
    }
    for (const auto& [name, source] : run.sources) {
        origin["dependencies"][name] = {
            {"repo", source.repository}, {"branch", ""}, {"sha", source.commit}, {"version", ""}};
    }
    return origin;
}

Json v3_result(const RunInfo& info, std::size_t number, const Measurement& measurement) {
    const auto& key = *measurement.key;
    const auto values = measurement.status == Status::ok ? trial_centres(measurement) : std::vector<double>{};
    Json result{{"benchmark",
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
                  {"extra_info",
                   {{"unit", key.unit},
                    {"better", name(key.better)},
                    {"better_guessed", key.better_guessed ? "true" : "false"},
                    {"declared_meaning", declared_meaning(key)},
                    {"status", name(measurement.status)}}}}}};
    if (const auto machine = machine_of(key); !machine.empty()) {
        result["runners"] = Json::array({{{"name", machine}, {"type", dimension(key, "os")}}});
    }
    return result;
}

std::string v3_lines(const Run& run, std::size_t number, const std::string& repository) {
    const auto origin = v3_origin(run.info, repository);
    std::string lines;
    for (const auto& measurement : run.measurements) {
        auto record = joined(origin, v3_result(run.info, number, measurement));
        if (lines.empty()) {
            record["benchmark"]["extra_info"]["regress_details"] = dump(details_of(run.info), -1);
        }
        lines += dump(record, -1) + "\n";
    }
    return lines;
}

std::string csv_rows(const Run& run, std::size_t number, const Export& table) {
    const auto& info = run.info;
    const auto start = fmt::format("{}{},{},{}", table.is_timed ? fmt::format("{},", *info.time) : "", number,
                                   cell(info.commit), cell(info.branch));
    auto details = cell(dump(details_of(info), -1));
    std::string rows;
    for (const auto& measurement : run.measurements) {
        const auto& key = *measurement.key;
        for (const double value : trial_centres(measurement)) {
            rows += fmt::format("{},{},{},{},{},{},{}", start, cell(key.benchmark), cell(key.metric), cell(key.unit),
                                name(key.better), name(measurement.status),
                                measurement.status == Status::ok ? fmt::format("{}", value) : "");
            for (const auto& name : table.dimensions) {
                rows += "," + cell(dimension(key, name));
            }
            rows += fmt::format(",{},{},{}\n", declared_meaning(key), key.better_guessed ? "yes" : "",
                                std::exchange(details, {}));
        }
    }
    return rows;
}

std::string json_line(const Run& run) {
    const auto trial_value = [](const Trial& trial) -> Json {
        return {{"centre", trial.centre}, {"spread", trial.spread}, {"wander", trial.wander},
                {"count", trial.count},   {"warmup", trial.warmup}, {"iterations", trial.iterations}};
    };
    // One measurement at a time, since as JSON values a fleet's run would take ten times the memory of its text.
    auto line = dump(joined(run_value(run.info), details_of(run.info)), -1);
    line.replace(line.size() - 1, 1, R"(,"measurements":[)");
    for (const auto& one : run.measurements) {
        auto value = key_value(one.key);
        value["better"] = name(one.key->better);
        value["better_guessed"] = one.key->better_guessed;
        value["meaning"] = declared_meaning(*one.key);
        value["status"] = name(one.status);
        value["value"] = one.value;
        value["trials"] = list_of(one.trials, trial_value);
        line += (line.ends_with('[') ? "" : ",") + dump(value, -1);
    }
    return line + "]}";
}

} // namespace

std::string Export::start() const {
    if (format != ExportFormat::csv) {
        return format == ExportFormat::json ? R"({"schema":1,"history":[)" : "";
    }
    auto header = std::string(is_timed ? "time," : "") + "run,commit,branch,benchmark,metric,unit,better,status,value";
    for (const auto& name : dimensions) {
        header += "," + cell(name);
    }
    return header + ",declared_meaning,better_guessed,run_details\n";
}

std::string Export::text_of(const Run& run, std::size_t number) const {
    if (format == ExportFormat::json) {
        return (number == 1 ? "\n" : ",\n") + json_line(run);
    }
    return format == ExportFormat::csv ? csv_rows(run, number, *this) : v3_lines(run, number, repository);
}

std::string Export::end() const {
    return format == ExportFormat::json ? "\n]}\n" : "";
}

} // namespace regress::report
