#include "ingest/reader.h"

#include "stats/robust.h"

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return input.json["benchmarks"].first()["runs"].is_array();
}

std::vector<Run> read(const Input& input) {
    const auto shared = input.json["metadata"];
    Run run{{.commit = shared["commit_id"].text(), .branch = shared["commit_branch"].text()}};
    copy_labels(run.info.environment, shared,
                {"cpu_model_name", "platform", "python_version", "python_implementation", "python_compiler"});
    for (const auto& benchmark : input.json["benchmarks"].items()) {
        // What all runs share moves up to the benchmark, and what all benchmarks share, to the file.
        const auto metadata = [&](std::string_view key) {
            const auto own = benchmark["metadata"][key];
            const auto first_run = benchmark["runs"].first()["metadata"][key];
            return own ? own : (shared[key] ? shared[key] : first_run);
        };
        std::vector<Trial> trials;
        std::vector<double> all;
        for (const auto& process : benchmark["runs"].items()) {
            if (auto values = process[process.has("samples") ? "samples" : "values"].numbers(); !values.empty()) {
                all.insert(all.end(), values.begin(), values.end());
                trials.push_back({.iterations = std::move(values)});
            }
        }
        run.info.time = run.info.time ? run.info.time : time_of(metadata("date"));
        const auto unit = parse_unit(metadata("unit") ? metadata("unit").text() : "s");
        const Subject subject{metadata("name").text(), metric_for(unit), unit};
        run.measurements.push_back(all.empty() ? unmeasured(subject, Status::skipped)
                                               : measured(subject, stats::mean(all), std::move(trials)));
    }
    return only(std::move(run));
}

} // namespace

extern const Reader pyperf_reader{"pyperf", recognises, read};

} // namespace regress::ingest
