#include "ingest/formats/shared_meanings.h"
#include "ingest/identity.h"
#include "ingest/readings.h"

#include "ingest/formats/declared.h"
#include "support/quantile.h"

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    const auto first = input.json["benchmarks"].first();
    return first.has("className") && (first.has("metrics") || first.has("sampledMetrics"));
}

/// A metric's name ends in its unit, as `timeToInitialDisplayMs` does. Android's kilobytes are of 1024 bytes.
Unit unit_of(const std::string& metric) {
    return metric.ends_with("Kb") ? parse_unit("KiB") : unit_in_name(metric).unit;
}

/// Of the library's own metrics. One for a section of a trace has the name that its user gave it.
Meaning meaning_of(const std::string& metric) {
    // How late a frame was: one that is early has less than 0.
    constexpr Meaning overrun{Sort::speed, Better::lower, Range::any};
    static const std::map<std::string_view, Meaning> own{{"timeNs", meanings::side_duration},
                                                         {"allocationCount", meanings::cost},
                                                         {"timeToInitialDisplayMs", meanings::side_duration},
                                                         {"timeToFullDisplayMs", meanings::side_duration},
                                                         {"frameDurationCpuMs", meanings::side_duration},
                                                         {"frameOverrunMs", overrun},
                                                         {"frameCount", meanings::work}};
    if (text::matches("memoryRss*Kb", metric)) {
        return meanings::footprint;
    }
    if (text::matches("memoryHeapSize*Kb", metric) || text::matches("memoryGpu*Kb", metric)) {
        return declared::bytes;
    }
    return own.contains(metric) ? own.at(metric) : Meaning{};
}

std::vector<Run> read(const Input& input) {
    const auto build = input.json["context"]["build"];
    Run run;
    copy_labels(run.info.environment, build, {"fingerprint"});
    copy_labels(run.info.environment, input.json["context"], {"cpuLocked", "sustainedPerformanceModeEnabled"});
    if (const auto hertz = input.json["context"]["cpuMaxFreqHz"].number()) {
        add_reading(run.info, clock_fact, std::to_string(*hertz / 1e6));
    }
    for (const auto& entry : input.json["benchmarks"].items()) {
        add_reading(run.info, throttle_fact, entry["thermalThrottleSleepSeconds"].text());
        const auto sdk = build["version"]["sdk"].text();
        Subject subject{entry["className"].text() + "." + entry["name"].text(),
                        {},
                        {},
                        {{"device", build["model"].text()}, {"os", sdk.empty() ? "" : "API " + sdk}},
                        labels_of(entry["params"])};
        add_details(
            subject,
            without_figures(fields_of(entry, {"name", "className", "params", "metrics", "sampledMetrics",
                                              "profilerOutputs", "repeatIterations", "thermalThrottleSleepSeconds"})),
            run.info);
        add_details(subject,
                    fields_of(input.json["context"], {"build", "cpuCoreCount", "cpuMaxFreqHz", "memTotalBytes"}),
                    run.info);
        const auto add = [&](const std::string& metric, const Unit& unit, const Meaning& meaning,
                             std::optional<double> value, std::vector<Trial> trials) {
            subject.metric = metric;
            subject.unit = unit;
            subject.meaning = meaning;
            run.measurements.push_back(measured(subject, value, std::move(trials)));
        };
        // A microbenchmark's runs share one process. A macrobenchmark's each start the app anew.
        const bool is_micro = entry["metrics"].has("timeNs");
        for (const auto& [name, metric] : entry["metrics"].members()) {
            const auto runs = metric["runs"].numbers();
            add(name, unit_of(name), meaning_of(name), metric["median"].number(),
                is_micro ? one_trial(runs) : trial_each(runs));
        }
        for (const auto& [name, metric] : entry["sampledMetrics"].members()) {
            for (const int percentile : {50, 90}) {
                std::vector<double> figures;
                for (const auto& frames : metric["runs"].items()) {
                    if (auto values = frames.numbers(); !values.empty()) {
                        figures.push_back(quantile(std::move(values), percentile / 100.0));
                    }
                }
                const auto key = "P" + std::to_string(percentile);
                add(text::join({name, key}, " "), unit_of(name), at_percentile(meaning_of(name), percentile),
                    metric[key].number(), trial_each(figures));
            }
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader androidx_reader{"androidx", recognises, read};

} // namespace regress::ingest
