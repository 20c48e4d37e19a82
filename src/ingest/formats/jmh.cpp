#include "ingest/formats/csv_export.h"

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

/// `secondary` names a profiler's metric or a percentile, and is empty for the score.
Subject subject_of(std::string benchmark, std::string_view secondary, const std::string& unit, const Labels& parameters,
                   const std::string& mode, const std::string& threads) {
    Subject subject{std::move(benchmark), text::replace_all(secondary, "\u00b7", ""), parse_unit(unit, secondary)};
    for (const auto& [name, value] : parameters) {
        subject.dimensions[name == "mode" ? "param_mode" : name] = value;
    }
    subject.dimensions["mode"] = mode;
    if (!threads.empty() && threads != "1") {
        subject.dimensions["threads"] = threads;
    }
    subject.metric = secondary.empty() ? metric_for(subject.unit) : subject.metric;
    if (secondary.empty()) {
        subject.meaning = subject.unit.better == Better::higher ? meanings::rate : meanings::duration;
    } else if (subject.metric.starts_with("gc.")) {
        // The collector's figures for each operation are costs. The others rise with the operations that fit in a time.
        subject.unit.better = Better::lower;
        subject.meaning = subject.metric.ends_with(".norm") ? meanings::allocated : meanings::work;
    }
    return subject;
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
        const auto details = fields_of(entry, {"benchmark", "mode", "threads", "params", "primaryMetric",
                                               "secondaryMetrics", "jvm", "measurementIterations", "measurementTime"});
        const auto subject = [&](std::string_view name, const Json& metric) {
            auto own = subject_of(entry["benchmark"].text(), name, metric["scoreUnit"].text(),
                                  labels_of(entry["params"]), entry["mode"].text(), entry["threads"].text());
            add_details(own, details, run.info);
            return own;
        };
        run.measurements.push_back(measured(subject("", primary), primary["score"].number(), forks_of(primary)));
        for (const auto& [name, metric] : entry["secondaryMetrics"].members()) {
            const auto score = metric["score"].number();
            run.measurements.push_back(score ? measured(subject(name, metric), score, forks_of(metric))
                                             : unmeasured(subject(name, metric), Status::skipped));
        }
    }
    return only(std::move(run));
}

bool recognises_csv(const Input& input) {
    return is_export_with(input, {"benchmark", "mode", "score", "unit"});
}

/// A secondary metric has a row of its own, named `benchmark:metric`.
std::vector<Run> read_csv(const Input& input) {
    Run run;
    for (const auto& row :
         csv_records(input, {{"Score", "Score Error (99.9%)"}, {"Benchmark", "Mode", "Threads", "Unit"}})) {
        const auto name = row["Benchmark"].text();
        const auto colon = std::min(name.find(':'), name.size());
        auto subject =
            subject_of(name.substr(0, colon), name.substr(std::min(colon + 1, name.size())), row["Unit"].text(),
                       with_prefix(row, "Param: "), row["Mode"].text(), row["Threads"].text());
        auto others = fields_of(row, {"Benchmark", "Mode", "Threads", "Unit"});
        std::erase_if(others, [](const auto& cell) { return cell.first.starts_with("Score"); });
        add_details(subject, without_figures(std::move(others)), run.info);
        const auto score = row["Score"].number();
        run.measurements.push_back(score || colon == name.size() ? measured(subject, score)
                                                                 : unmeasured(subject, Status::skipped));
    }
    return only(std::move(run));
}

} // namespace

extern const Reader jmh_csv_reader{"jmh-csv", recognises_csv, read_csv};
extern const Reader jmh_reader{"jmh", recognises, read};

} // namespace regress::ingest
