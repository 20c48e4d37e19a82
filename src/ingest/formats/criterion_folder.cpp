#include "ingest/reader.h"

namespace regress::ingest {
namespace {

/// `target/criterion/<benchmark>/new/` has the latest run. Its other files, and those of `base/`, `change/` and saved
/// baselines, are recognised too, so that they pass without a warning.
bool recognises(const Input& input) {
    const auto& json = input.json;
    return json["mean"].has("point_estimate") || (json.has("full_id") && json.has("group_id")) ||
           (json["iters"].is_array() && json["times"].is_array()) ||
           (input.path.filename() == "tukey.json" && json.is_array()) ||
           input.text.starts_with("group,function,value,throughput_num,");
}

std::vector<Run> read(const Input& input) {
    const auto folder = input.path.parent_path();
    const bool superseded =
        folder.filename() != "new" && !input.named && input.neighbour(folder.parent_path() / "new" / "estimates.json");
    if (!input.json["mean"] || superseded) {
        return {};
    }
    const auto value = input.json[input.json["slope"] ? "slope" : "mean"]["point_estimate"].number();
    auto name = fs::absolute(folder).parent_path().filename().string();
    if (const auto description = input.neighbour(folder / "benchmark.json")) {
        name = Json::parse(*description)["full_id"].text();
    }
    std::vector<double> iterations;
    if (const auto text = input.neighbour(folder / "sample.json")) {
        const auto sample = Json::parse(*text);
        const auto counts = sample["iters"].numbers();
        const auto times = sample["times"].numbers();
        for (std::size_t i = 0; i < std::min(counts.size(), times.size()); ++i) {
            iterations.push_back(times[i] / std::max(1.0, counts[i]));
        }
    }
    const Subject subject{.benchmark = name, .metric = "time", .unit = parse_unit("ns"), .meaning = meanings::duration};
    return only({{}, {measured(subject, value, one_trial(std::move(iterations)))}});
}

} // namespace

extern const Reader criterion_folder_reader{"criterion", recognises, read};

} // namespace regress::ingest
