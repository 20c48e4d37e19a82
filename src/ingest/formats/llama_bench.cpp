#include "ingest/formats/csv_export.h"

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return input.json.first().has("avg_ts") && input.json.first().has("n_prompt");
}

/// As llama-bench's own table has it: `pp512`, `tg128`, `pp512+tg128 @ d4096`.
std::string test_of(const Json& row) {
    std::string name;
    for (const auto& [key, prefix] : {std::pair{"n_prompt", "pp"}, {"n_gen", "tg"}, {"n_depth", " @ d"}}) {
        if (row[key].number() > 0) {
            name += (name.empty() || prefix[0] == ' ' ? "" : "+") + (prefix + row[key].text());
        }
    }
    return name;
}

/// All else in a row is a setting, of which each release adds some.
std::vector<Run> read_rows(const std::vector<Json>& rows) {
    const auto first = rows.empty() ? Json() : rows[0];
    Run run{{.commit = first["build_commit"].text() == "unknown" ? "" : first["build_commit"].text(),
             .time = time_of(first["test_time"]),
             .environment = {{"cpu", first["cpu_info"].text()}}}};
    for (const auto& row : rows) {
        const fs::path file = row["model_filename"].text();
        Subject subject{file.stem().string() + " " + test_of(row), "throughput", parse_unit("tokens/s")};
        subject.meaning = meanings::rate;
        add_settings(
            subject,
            without_figures(fields_of(row, {"cpu_info", "gpu_info", "model_filename", "model_type", "model_size",
                                            "model_n_params", "n_prompt", "n_gen", "n_depth", "avg_ns", "avg_ts",
                                            "stddev_ns", "stddev_ts", "samples_ns", "samples_ts"})),
            run.info);
        // Converters give every model's file the same name.
        add_details(subject,
                    {{"gpu", row["gpu_info"].text()},
                     {"model_type", row["model_type"].text()},
                     {"model_size", row["model_size"].text()},
                     {"model_n_params", row["model_n_params"].text()},
                     {"model_dir", file.parent_path().string()}},
                    run.info);
        run.measurements.push_back(measured(subject, row["avg_ts"].number(), one_trial(row["samples_ts"].numbers())));
    }
    return only(std::move(run));
}

std::vector<Run> read(const Input& input) {
    return read_rows(input.json.records());
}

bool recognises_csv(const Input& input) {
    return has_columns(input, {"avgts", "nprompt"});
}

std::vector<Run> read_csv(const Input& input) {
    return read_rows(csv_records(
        input, {{"avg_ts"},
                {"build_commit", "test_time", "cpu_info", "gpu_info", "model_filename", "model_type", "model_size",
                 "model_n_params", "n_prompt", "n_gen", "n_depth", "avg_ns", "stddev_ns", "stddev_ts"},
                false,
                DecimalMark::point}));
}

} // namespace

extern const Reader llama_bench_csv_reader{"llama-bench-csv", recognises_csv, read_csv};
extern const Reader llama_bench_reader{"llama-bench", recognises, read};

} // namespace regress::ingest
