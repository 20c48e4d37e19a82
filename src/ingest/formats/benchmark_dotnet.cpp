#include "ingest/formats/csv_export.h"
#include "ingest/formats/shared_meanings.h"

#include <algorithm>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return input.json["Benchmarks"].is_array();
}

std::string name_of(const Json& entry) {
    std::vector<std::string> parts{entry["Namespace"].text(), entry["Type"].text(), entry["Method"].text()};
    std::erase(parts, "");
    const auto parameters = entry["Parameters"].text();
    return parts.empty() ? entry["FullName"].text()
                         : text::join(parts, ".") + (parameters.empty() ? "" : "(" + parameters + ")");
}

/// The job's name, which only `DisplayInfo` has: `Type.Method: Job(Runtime=…) [N=10]`.
std::string job_of(const Json& entry) {
    const auto display = entry["DisplayInfo"].text();
    const auto start = display.find(": ");
    auto job = start == std::string::npos ? "" : display.substr(start + 2, display.find(" [", start) - start - 2);
    // Unnamed jobs get a random id on every run.
    if (job.starts_with("Job-")) {
        job.erase(0, job.find('('));
    }
    return job;
}

std::vector<Trial> launches_of(const Json& entry) {
    std::map<std::string, Trial> launches;
    for (const auto& row : entry["Measurements"].items()) {
        const auto operations = row["Operations"].number().value_or(0);
        const bool is_result = row["IterationStage"].text() == "Result" || row["IterationMode"].text() == "Result";
        if (is_result && operations > 0 && row["Nanoseconds"].number()) {
            launches[row["LaunchIndex"].text()].iterations.push_back(*row["Nanoseconds"].number() / operations);
        }
    }
    std::vector<Trial> trials;
    for (auto& launch : launches) {
        trials.push_back(std::move(launch.second));
    }
    const auto statistics = entry["Statistics"];
    if (trials.empty()) {
        trials = one_trial(statistics["OriginalValues"].numbers());
    }
    return trials.empty() ? one_summary(statistics["Median"].number(), statistics["StandardDeviation"].number(),
                                        statistics["N"].number())
                          : trials;
}

Subject allocations_of(Subject subject) {
    subject.metric = "allocated";
    subject.unit = {"B"};
    subject.meaning = declared::bytes;
    return subject;
}

std::vector<Run> read(const Input& input) {
    Run run;
    copy_labels(run.info.environment, input.json["HostEnvironmentInfo"],
                {"OsVersion", "ProcessorName", "RuntimeVersion", "Architecture"});
    Occurrences occurrences;
    for (const auto& entry : input.json["Benchmarks"].items()) {
        if (!entry.has("Statistics") && !entry.has("Measurements")) {
            throw input_error(name_of(entry) + ": has no Statistics, so this is not BenchmarkDotNet's format");
        }
        // Long parameters are shortened around `(...)`, and only the full name keeps them whole.
        const auto full_name = entry["FullName"].text();
        const bool is_shortened = text::contains(entry["Parameters"].text(), "(...)");
        auto subject =
            occurrences.next({name_of(entry),
                              "time",
                              parse_unit("ns"),
                              {},
                              {{"job", job_of(entry)},
                               {"case", is_shortened ? full_name.substr(full_name.find('(') + 1,
                                                                        full_name.rfind(')') - full_name.find('(') - 1)
                                                     : ""}}});
        subject.meaning = meanings::duration;
        add_details(
            subject,
            fields_of(entry, {"DisplayInfo", "Namespace", "Type", "Method", "MethodTitle", "Parameters", "FullName",
                              "HardwareIntrinsics", "Statistics", "Memory", "Measurements", "Metrics"}),
            run.info);
        run.measurements.push_back(measured(subject, entry["Statistics"]["Mean"].number(), launches_of(entry)));
        if (const auto bytes = entry["Memory"]["BytesAllocatedPerOperation"].number(); bytes && entry["Statistics"]) {
            run.measurements.push_back(measured(allocations_of(subject), bytes));
        }
    }
    return only(std::move(run));
}

bool recognises_csv(const Input& input) {
    return is_export_with(input, {"method"}) &&
           has_any_column(input, {"mean", "meanns", "meanus", "means", "meanms"}) &&
           (has_any_column(input, {"job", "runtime", "allocated"}) || has_columns(input, {"error", "stddev"}));
}

/// Beside the parameters, which have any names, stand these settings of the job.
bool is_of_job(std::string_view title) {
    return text::is_one_of(title, {"Runtime",
                                   "Toolchain",
                                   "Platform",
                                   "Jit",
                                   "Server",
                                   "Concurrent",
                                   "Force",
                                   "Affinity",
                                   "Arguments",
                                   "BuildConfiguration",
                                   "EnvironmentVariables",
                                   "NuGetReferences",
                                   "PowerPlanMode",
                                   "RunStrategy",
                                   "OutlierMode",
                                   "InvocationCount",
                                   "UnrollFactor",
                                   "IterationCount",
                                   "IterationTime",
                                   "LaunchCount",
                                   "MinIterationCount",
                                   "MaxIterationCount",
                                   "MinWarmupIterationCount",
                                   "MaxWarmupIterationCount",
                                   "WarmupCount",
                                   "Categories"});
}

/// The parameters' columns lie between the job's settings and the mean. Only the file's name has the class.
std::vector<Run> read_csv(const Input& input) {
    const auto stem = input.path.stem().string();
    const auto type = stem.ends_with("-report") ? stem.substr(0, stem.rfind('-')) + "." : "";
    Run run;
    Occurrences occurrences;
    // A culture with decimal commas separates its cells with semicolons.
    for (const auto& row :
         csv_records(input, {{"Mean", "Allocated"}, {"Type", "Method", "Job", "Runtime"}, false, DecimalMark::point})) {
        std::vector<std::string> parameters;
        Labels settings;
        // The whole list of a job's settings, which grows with each release, begins and ends with these two.
        bool is_in_list = false;
        bool is_past_mean = false;
        for (const auto& [title, value] : row.members()) {
            is_past_mean |= title == "Mean";
            if (is_past_mean) {
                // The statistics, and whatever columns the user has added.
                const auto cell = value.text();
                settings[title] = std::ranges::any_of(cell, text::is_digit) || Grid::is_blank(cell) ? "" : cell;
                continue;
            }
            is_in_list |= title == "AnalyzeLaunchVariance" && row.has("WarmupCount");
            if (is_in_list || is_of_job(title) || title == "Namespace") {
                settings[title] = value.text();
            } else if (value && value.text() != "?" && !text::is_one_of(title, {"Type", "Method", "Job"}) &&
                       !is_remark(title)) {
                parameters.push_back(title + "=" + value.text());
            }
            is_in_list &= title != "WarmupCount";
        }
        const auto name = type + (row["Type"] ? row["Type"].text() + "." : "") + row["Method"].text() +
                          (parameters.empty() ? "" : "(" + text::join(parameters, "&") + ")");
        const auto job = row["Job"].text();
        auto subject = occurrences.next(
            {name, "time", {"s"}, {}, {{"job", job.empty() || job.starts_with("Job-") ? row["Runtime"].text() : job}}});
        subject.meaning = meanings::duration;
        add_details(subject, settings, run.info);
        run.measurements.push_back(measured(subject, row["Mean"].number()));
        if (row["Allocated"] && row["Mean"].number()) {
            run.measurements.push_back(measured(allocations_of(subject), row["Allocated"].number().value_or(0)));
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader benchmark_dotnet_csv_reader{"benchmarkdotnet-csv", recognises_csv, read_csv};
extern const Reader benchmark_dotnet_reader{"benchmarkdotnet", recognises, read};

} // namespace regress::ingest
