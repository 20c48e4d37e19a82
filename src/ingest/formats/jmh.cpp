#include "ingest/reader.h"

#include <algorithm>
#include <cmath>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return input.json.is_array() && input.json.first().has("primaryMetric");
}

/// In sample mode each iteration is a histogram of [value, count]; its mean stands for it.
std::optional<double> histogram_mean(const Json& histogram) {
    double sum = 0;
    double count = 0;
    for (const auto& bin : histogram.items()) {
        if (const auto pair = bin.numbers(); pair.size() == 2) {
            sum += pair[0] * pair[1];
            count += pair[1];
        }
    }
    return count > 0 ? std::optional(sum / count) : std::nullopt;
}

std::vector<Trial> forks_of(const Json& metric) {
    std::vector<Trial> trials;
    for (const auto& fork : metric["rawData"].items()) {
        trials.push_back({.iterations = fork.numbers()});
    }
    for (const auto& fork : trials.empty() ? metric["rawDataHistogram"].items() : std::vector<Json>{}) {
        trials.emplace_back();
        for (const auto& iteration : fork.items()) {
            if (const auto value = histogram_mean(iteration)) {
                trials.back().iterations.push_back(*value);
            }
        }
    }
    std::erase_if(trials, [](const Trial& trial) { return trial.iterations.empty(); });
    return trials;
}

std::vector<Run> read(const Input& input) {
    Run run;
    std::size_t index = 0;
    for (const auto& entry : input.json.items()) {
        const auto primary = entry["primaryMetric"];
        if (!primary.has("score")) {
            throw bad_item("", index, "has no primaryMetric.score");
        }
        ++index;
        copy_labels(run.info.environment, entry, {"jmhVersion", "jdkVersion", "vmName", "vmVersion"});
        Subject subject{entry["benchmark"].text(), {}, parse_unit(primary["scoreUnit"].text())};
        for (const auto& [name, value] : entry["params"].members()) {
            subject.dimensions[name == "mode" ? "param_mode" : name] = value.text();
        }
        copy_labels(subject.dimensions, entry, {"mode"});
        if (entry["threads"].number().value_or(1) != 1) {
            copy_labels(subject.dimensions, entry, {"threads"});
        }
        subject.metric = metric_for(subject.unit);
        run.measurements.push_back(measured(subject, primary["score"].number(), forks_of(primary)));
        for (const auto& [name, metric] : entry["secondaryMetrics"].members()) {
            subject.metric = text::replace_all(name, "\u00b7", "");
            subject.unit = parse_unit(metric["scoreUnit"].text(), name);
            // The garbage collector's rates are costs.
            if (subject.metric.starts_with("gc.")) {
                subject.unit.better = Better::lower;
            }
            const auto score = metric["score"].number();
            run.measurements.push_back(score ? measured(subject, score, forks_of(metric))
                                             : unmeasured(subject, Status::skipped));
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader jmh_reader{"jmh", recognises, read};

} // namespace regress::ingest
