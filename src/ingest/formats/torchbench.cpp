#include "ingest/reader.h"

#include "model/guess.h"
#include "support/quantile.h"

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return input.json["metrics"].is_object() && input.json.has("environ");
}

/// A metric's name stays whole as the benchmark's, since TorchBench's own tools look it up by that.
Subject subject_of(const std::string& name) {
    const auto marker = name.rfind("metric=");
    const auto tail = marker == std::string::npos ? name : name.substr(marker + 7);
    const auto words = text::tokens(tail);
    Unit unit = unit_in_name(tail).unit;
    for (auto word = words.rbegin(); word != words.rend() && unit.name.empty(); ++word) {
        if (text::is_one_of(*word, {"throughput", "throughputs", "speedup", "tflops", "accuracy"})) {
            unit = {.better = Better::higher};
            break;
        }
        if (text::is_one_of(*word, {"latency", "latencies"})) {
            unit = parse_unit("ms");
        } else if (text::is_one_of(*word, {"mem", "memory", "cmem", "gmem"})) {
            unit = parse_unit("GB");
        }
    }
    return {.benchmark = name,
            .metric = metric_for(unit),
            .unit = unit,
            .meaning = guess_meaning(tail, unit, Titled::benchmark)};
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
        auto values = value.numbers();
        if (values.empty() && text::is_one_of(value.text(), {"pass", "true"})) {
            values = {1};
        }
        if (values.empty()) {
            run.measurements.push_back(unmeasured(subject_of(name), status_of(value.text())));
        } else {
            run.measurements.push_back(measured(subject_of(name), median(values),
                                                value.is_array() ? one_trial(values) : std::vector<Trial>{}));
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader torchbench_reader{"torchbench", recognises, read};

} // namespace regress::ingest
