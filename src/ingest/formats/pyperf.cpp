#include "ingest/formats/shared_meanings.h"
#include "ingest/identity.h"
#include "ingest/readings.h"

#include "stats/robust.h"

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return input.json["benchmarks"].first()["runs"].is_array();
}

/// The metadata less what it says of the machine and the process.
Labels description_of(const Json& own, const Json& shared) {
    auto fields = fields_of(own);
    fields.merge(fields_of(shared));
    std::erase_if(fields, [](const auto& field) {
        const auto& name = field.first;
        return name.starts_with("cpu_") || name.starts_with("python_") || name.ends_with("loops") ||
               name.ends_with("warmups") ||
               text::is_one_of(name, {"name", "unit", "aslr", "boot_time", "uptime", "platform", "timer",
                                      "runnable_threads", "load_avg_1min"});
    });
    return without_figures(std::move(fields));
}

/// Each core or sensor has its figure, as in `0-3=2400 MHz; 4=800 MHz` and `coretemp:Core 0=51 C`.
void add_sensor_readings(RunInfo& run, const Json& metadata) {
    for (const auto& [field, fact] : {std::pair{"cpu_freq", clock_fact}, {"cpu_temp", temperature_fact}}) {
        const auto sensors = text::replace_all(metadata[field].text(), "=", " ");
        const auto words = text::words(sensors);
        for (std::size_t i = 1; i < words.size(); ++i) {
            if (text::is_one_of(words[i].substr(0, words[i].find_first_of(",;")), {"MHz", "C"})) {
                add_reading(run, fact, words[i - 1]);
            }
        }
    }
}

std::vector<Run> read(const Input& input) {
    const auto shared = input.json["metadata"];
    Run run{{.commit = shared["commit_id"].text(), .branch = shared["commit_branch"].text()}};
    copy_labels(run.info.environment, shared,
                {"cpu_model_name", "platform", "python_version", "python_implementation", "python_compiler"});
    auto facts = labels_of(shared);
    facts.erase("cpu_temp");
    add_environment(run.info, facts);
    add_sensor_readings(run.info, shared);
    for (const auto& benchmark : input.json["benchmarks"].items()) {
        add_sensor_readings(run.info, benchmark["metadata"]);
        // What all runs share moves up to the benchmark, and what all benchmarks share, to the file.
        const auto metadata = [&](std::string_view key) {
            const auto own = benchmark["metadata"][key];
            const auto first_run = benchmark["runs"].first()["metadata"][key];
            return own ? own : (shared[key] ? shared[key] : first_run);
        };
        std::vector<Trial> trials;
        std::vector<double> all;
        for (const auto& process : benchmark["runs"].items()) {
            add_sensor_readings(run.info, process["metadata"]);
            if (auto values = process[process.has("samples") ? "samples" : "values"].numbers(); !values.empty()) {
                all.insert(all.end(), values.begin(), values.end());
                trials.push_back({.iterations = std::move(values)});
            }
        }
        run.info.time = run.info.time ? run.info.time : time_of(metadata("date"));
        const auto unit = parse_unit(metadata("unit") ? metadata("unit").text() : "s");
        Subject subject{metadata("name").text(), metric_for(unit), unit};
        subject.meaning = declared::by_unit(unit);
        add_details(subject, description_of(benchmark["metadata"], shared), run.info);
        run.measurements.push_back(all.empty() ? unmeasured(subject, Status::skipped)
                                               : measured(subject, stats::mean(all), std::move(trials)));
    }
    return only(std::move(run));
}

} // namespace

extern const Reader pyperf_reader{"pyperf", recognises, read};

} // namespace regress::ingest
