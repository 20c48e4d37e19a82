#include "ingest/formats/csv_export.h"
#include "ingest/formats/declared.h"
#include "ingest/readings.h"

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    const auto list = input.json["benchmarks"];
    return list.is_array() && (input.json.has("machine_info") || list.first().has("stats"));
}

RunInfo read_info(const Json& document) {
    const auto machine = document["machine_info"];
    RunInfo info{.commit = machine["pytorch_git_version"].text(),
                 .version = machine["pytorch_version"].text(),
                 .time = time_of(document["datetime"])};
    const auto own_commit = document["commit_info"]["id"].text();
    if (!info.commit.empty() && !own_commit.empty()) {
        // In TorchBench, `commit_info` describes the benchmarks' repository, not the code under test.
        info.sources["benchmark"] = {.commit = own_commit};
    } else if (info.commit.empty() && !text::is_one_of(own_commit, {"unversioned", "unknown"})) {
        info.commit = own_commit;
        info.branch = document["commit_info"]["branch"].text();
    }
    copy_labels(info.environment, machine,
                {"system", "release", "machine", "python_version", "python_implementation", "cuda_version",
                 "driver_version", "gpu"});
    add_environment(info, fields_of(machine, {"cpu"}));
    add_reading(info, host_fact, machine["node"].text());
    if (auto cpu = machine["cpu"]["brand_raw"].text() + machine["cpu"]["brand"].text(); !cpu.empty()) {
        info.environment["cpu"] = cpu;
    }
    return info;
}

std::vector<Trial> read_trial(const Json& stats) {
    auto data = stats["data"].numbers();
    const auto rounds = stats["rounds"].number();
    // A list that was shortened no longer describes the trial.
    if (!data.empty() && static_cast<double>(data.size()) >= rounds.value_or(0)) {
        return one_trial(std::move(data));
    }
    const auto low = stats["q1"].number();
    const auto high = stats["q3"].number();
    const auto centre = stats["median"].number();
    return one_summary(centre ? centre : stats["mean"].number(),
                       low && high ? (*high - *low) / iqr_sigmas : stats["stddev"].number(), rounds);
}

/// A full name is `path/to/file.py::Class::name`. The name's parameters may hold anything.
Subject subject_of(std::string name, const std::string& full_name) {
    const auto last = full_name.substr(0, full_name.find('[')).rfind("::");
    const bool has_module = last != std::string::npos;
    name = name.empty() ? full_name.substr(has_module ? last + 2 : 0) : name;
    return {.benchmark = std::move(name),
            .metric = "time",
            .unit = {"s"},
            .scope = {{"module", has_module ? full_name.substr(0, last) : ""}},
            .meaning = meanings::duration};
}

std::vector<Run> read(const Input& input) {
    Run run{read_info(input.json)};
    for (const auto& entry : input.json["benchmarks"].items()) {
        const auto stats = entry["stats"];
        auto subject = subject_of(entry["name"].text(), entry["fullname"].text());
        if (subject.benchmark.empty() || !stats.has("mean")) {
            throw bad_item("benchmarks", run.measurements.size(),
                           subject.benchmark.empty() ? "has no name" : "has no stats.mean");
        }
        add_details(subject, without_figures(fields_of(entry, {"name", "fullname", "param", "stats", "cprofile"})),
                    run.info);
        run.measurements.push_back(measured(std::move(subject), stats["mean"].number(), read_trial(stats)));
    }
    return only(std::move(run));
}

bool recognises_csv(const Input& input) {
    return is_export_with(input, {"name", "mean"}) && has_any_column(input, {"iqr", "outliers", "rounds", "ops"}) &&
           !has_any_column(input, {"unit", "units", "metric"});
}

std::vector<Run> read_csv(const Input& input) {
    Run run;
    for (const auto& row : csv_records(
             input, {{"mean", "median", "stddev"}, {"name", "min", "max", "iqr", "outliers", "ops", "rounds"}})) {
        auto subject = subject_of("", row["name"].text());
        add_details(subject,
                    without_figures(
                        fields_of(row, {"name", "min", "max", "mean", "stddev", "median", "iqr", "outliers", "ops"})),
                    run.info);
        run.measurements.push_back(measured(std::move(subject), row["mean"].number(), read_trial(row)));
    }
    return only(std::move(run));
}

} // namespace

extern const Reader pytest_benchmark_csv_reader{"pytest-benchmark-csv", recognises_csv, read_csv};
extern const Reader pytest_benchmark_reader{"pytest-benchmark", recognises, read};

} // namespace regress::ingest
