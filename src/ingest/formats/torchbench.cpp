#include "ingest/reader.h"

#include "model/guess.h"
#include "support/quantile.h"

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return input.json["metrics"].is_object() && input.json.has("environ");
}

/// TorchBench's own metrics, as `metric=` names them.
std::optional<Meaning> meaning_of(std::string_view metric) {
    if (metric == "latencies") {
        return meanings::duration;
    }
    if (metric == "throughputs") {
        return meanings::rate;
    }
    if (text::is_one_of(metric, {"cpu_peak_mem", "gpu_peak_mem"})) {
        return meanings::footprint;
    }
    if (text::is_one_of(metric, {"ttfb", "pt2_compilation_time"})) {
        return meanings::side_duration;
    }
    if (text::is_one_of(metric, {"pt2_graph_breaks", "model_flops"})) {
        return meanings::cost;
    }
    if (text::is_one_of(metric, {"accuracy", "memleak"})) {
        return meanings::check;
    }
    return std::nullopt;
}

/// What follows `metric=`, or the same metric for an ending that other userbenchmarks give a model's name. A name with
/// neither is its author's own, and stays whole.
std::string metric_in(const std::string& name) {
    constexpr std::string_view marker = "metric=";
    if (const auto place = name.rfind(marker); place != std::string::npos) {
        return name.substr(place + marker.size());
    }
    for (const auto& [ending, metric] : {std::pair{"_latency", "latencies"},
                                         {"_latencies", "latencies"},
                                         {"_throughput", "throughputs"},
                                         {"_throughputs", "throughputs"},
                                         {"_cmem", "cpu_peak_mem"},
                                         {"_gmem", "gpu_peak_mem"}}) {
        if (name.ends_with(ending)) {
            return metric;
        }
    }
    return name;
}

/// Throughout TorchBench, latencies are milliseconds and memory is gigabytes.
Unit unit_of(const std::string& metric) {
    const auto words = text::tokens(metric);
    Unit unit = unit_in_name(metric).unit;
    for (auto word = words.rbegin(); word != words.rend() && unit.name.empty(); ++word) {
        if (text::is_one_of(*word, {"throughput", "throughputs", "speedup", "tflops", "accuracy", "memleak"})) {
            return {.better = Better::higher};
        }
        if (text::is_one_of(*word, {"latency", "latencies"})) {
            unit = parse_unit("ms");
        } else if (text::is_one_of(*word, {"mem", "memory", "cmem", "gmem"})) {
            unit = parse_unit("GB");
        }
    }
    return unit;
}

/// A model that crashes has the text of its exception for a value, and that may hold any word.
Status status_in(const std::string& word, std::string_view metric) {
    if (text::is_one_of(word, {"skip", "skip_by_dryrun", "not_implemented"})) {
        return Status::skipped;
    }
    // As the harness gives up on a model's process.
    if (word.starts_with("Exceeded timeout: ")) {
        return Status::timeout;
    }
    const bool has_passed =
        metric == "memleak" ? text::lower(word) == "false" : text::is_one_of(word, {"pass", "true"});
    return has_passed ? Status::ok : Status::failed;
}

/// A metric's name stays whole as the benchmark's, since TorchBench's own tools look it up by that.
Measurement measurement_of(const std::string& name, const Json& value) {
    const auto metric = metric_in(name);
    const auto unit = unit_of(metric);
    const auto declared = meaning_of(metric);
    Subject subject{.benchmark = name,
                    .metric = metric_for(unit),
                    .unit = unit,
                    .meaning = declared ? *declared : guess_meaning(metric, unit, Titled::benchmark)};
    if (const auto values = value.numbers(); !values.empty()) {
        return measured(std::move(subject), median(values),
                        value.is_array() ? one_trial(values) : std::vector<Trial>{});
    }
    const auto status = status_in(value.text(), metric);
    return status == Status::ok ? measured(std::move(subject), 1) : unmeasured(std::move(subject), status);
}

std::vector<Run> read(const Input& input) {
    const auto environment = input.json["environ"];
    Run run{{.commit = environment["pytorch_git_version"].text(), .version = environment["pytorch_version"].text()}};
    for (const auto& [name, value] : environment.members()) {
        if (!name.starts_with("pytorch_") && !name.ends_with("_id") && !value.text().empty()) {
            run.info.environment[name] = value.text();
        }
    }
    run.info.environment["userbenchmark"] = input.json["name"].text();
    const auto stem = input.path.stem().string();
    run.info.time = parse_date(stem.substr(stem.rfind('-') + 1));
    for (const auto& [name, value] : input.json["metrics"].members()) {
        run.measurements.push_back(measurement_of(name, value));
    }
    return only(std::move(run));
}

} // namespace

extern const Reader torchbench_reader{"torchbench", recognises, read};

} // namespace regress::ingest
