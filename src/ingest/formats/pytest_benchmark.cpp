#include "ingest/reader.h"

#include <unordered_map>

namespace regress::ingest {
namespace {

// The interquartile range of a normal sample, in standard deviations.
constexpr double iqr_sigmas = 1.349;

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

std::vector<Run> read(const Input& input) {
    Run run{read_info(input.json)};
    const auto entries = input.json["benchmarks"].items();
    std::vector<std::string> names;
    std::unordered_map<std::string, int> uses;
    for (const auto& entry : entries) {
        names.push_back(entry["name"].text());
        ++uses[names.back()];
        require_at_most(uses.size(), limits::series_per_file, "series");
    }
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const auto stats = entries[i]["stats"];
        const bool by_full_name = (names[i].empty() || uses[names[i]] > 1) && entries[i]["fullname"];
        auto name = by_full_name ? entries[i]["fullname"].text() : names[i];
        if (name.empty() || !stats.has("mean")) {
            throw bad_item("benchmarks", i, name.empty() ? "has no name" : "has no stats.mean");
        }
        run.measurements.push_back(
            measured({std::move(name), "time", {"s"}}, stats["mean"].number(), read_trial(stats)));
    }
    return only(std::move(run));
}

} // namespace

extern const Reader pytest_benchmark_reader{"pytest-benchmark", recognises, read};

} // namespace regress::ingest
