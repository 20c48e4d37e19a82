#include "ingest/reader.h"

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
    return job == "DefaultJob" ? "" : job;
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

std::vector<Run> read(const Input& input) {
    Run run;
    copy_labels(run.info.environment, input.json["HostEnvironmentInfo"],
                {"OsVersion", "ProcessorName", "RuntimeVersion", "Architecture"});
    const auto entries = input.json["Benchmarks"].items();
    std::map<std::string, int> uses;
    for (const auto& entry : entries) {
        ++uses[name_of(entry)];
    }
    for (const auto& entry : entries) {
        const auto name = name_of(entry);
        const Labels dimensions{{"job", uses[name] > 1 ? job_of(entry) : ""}};
        run.measurements.push_back(measured({name, "time", parse_unit("ns"), dimensions},
                                            entry["Statistics"]["Mean"].number(), launches_of(entry)));
        if (const auto bytes = entry["Memory"]["BytesAllocatedPerOperation"].number(); bytes && entry["Statistics"]) {
            run.measurements.push_back(measured({name, "allocated", {"B"}, dimensions}, bytes));
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader benchmark_dotnet_reader{"benchmarkdotnet", recognises, read};

} // namespace regress::ingest
