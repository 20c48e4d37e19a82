#include "ingest/reader.h"

#include <set>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    const auto list = input.json["benchmarks"];
    return list.is_array() && (input.json.has("context") || list.first().has("real_time"));
}

struct Row {
    Json json;
    std::string name;
    std::string aggregate; ///< empty for a repetition
};

Row classify(const Json& json) {
    Row row{json, json["name"].text(), json["aggregate_name"].text()};
    // Files from before version 1.5 mark an aggregate only by its name.
    for (const std::string suffix : {"mean", "median", "stddev", "cv", "BigO", "RMS"}) {
        if (!json["run_type"] && row.name.ends_with("_" + suffix)) {
            row.aggregate = suffix;
        }
    }
    if (!row.aggregate.empty() && row.name.ends_with("_" + row.aggregate)) {
        row.name.resize(row.name.size() - row.aggregate.size() - 1);
    }
    return row;
}

bool is_bookkeeping(std::string_view key) {
    return key.ends_with("_index") ||
           text::is_one_of(key, {"name", "run_name", "run_type", "repetitions", "threads", "iterations", "time_unit",
                                 "label", "aggregate_name", "aggregate_unit", "error_occurred", "skipped"});
}

Subject subject_of(const Row& row, const std::string& key) {
    if (key == "real_time" || key == "cpu_time") {
        const auto spelling = row.json["time_unit"].text();
        const auto unit = parse_unit(spelling.empty() ? "ns" : spelling);
        if (unit.name != "s") {
            throw input_error(row.name + ": has the unknown time_unit '" + spelling + "'");
        }
        return {row.name, key == "real_time" ? "time" : key, unit};
    }
    return {row.name, key, unit_in_name(key).unit};
}

std::vector<Run> read(const Input& input) {
    const auto context = input.json["context"];
    Run run{{.time = time_of(context["date"])}};
    copy_labels(run.info.environment, context,
                {"num_cpus", "cpu_scaling_enabled", "library_build_type", "library_version"});
    std::vector<Row> rows;
    std::set<std::pair<std::string, std::string>> present;
    for (const auto& json : input.json["benchmarks"].items()) {
        rows.push_back(classify(json));
        present.emplace(rows.back().name, rows.back().aggregate);
    }
    Repeats repeats;
    for (const auto& row : rows) {
        // Aggregates count only where they are all there is, and the median is preferred.
        const bool wanted =
            row.aggregate.empty() || (!present.contains({row.name, ""}) &&
                                      row.aggregate == (present.contains({row.name, "median"}) ? "median" : "mean"));
        if (!wanted) {
            continue;
        }
        const bool skipped = row.json["skipped"].text() == "true";
        if (skipped || row.json["error_occurred"].text() == "true" || !row.json["real_time"].number()) {
            run.measurements.push_back(
                unmeasured(subject_of(row, "real_time"), skipped ? Status::skipped : Status::failed));
            continue;
        }
        for (const auto& [key, value] : row.json.members()) {
            if (is_bookkeeping(key) || (value.is_string() && !value.is_not_a_number() && !value.number())) {
                continue;
            }
            if (const auto number = value.number()) {
                repeats.add(subject_of(row, key), *number);
            } else {
                run.measurements.push_back(unmeasured(subject_of(row, key), Status::skipped));
            }
        }
    }
    repeats.move_to(run);
    return only(std::move(run));
}

} // namespace

extern const Reader google_benchmark_reader{"google-benchmark", recognises, read};

} // namespace regress::ingest
