#include "ingest/formats/csv_export.h"
#include "ingest/readings.h"

#include <algorithm>
#include <set>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    const auto list = input.json["benchmarks"];
    return list.is_array() && (input.json.has("context") || list.first().has("real_time"));
}

struct Row {
    Json json;
    std::string name;
    std::string aggregate; ///< empty for a repetition
    Labels scope;
    Labels details;
};

Row classify(const Json& json) {
    Row row{json, json["name"].text(), json["aggregate_name"].text()};
    // Files from before version 1.5 mark an aggregate only by its name.
    for (const std::string suffix : {"mean", "median", "stddev", "cv", "BigO", "RMS"}) {
        if (!json["run_type"] && row.name.ends_with("_" + suffix)) {
            row.aggregate = suffix;
        }
    }
    if (!row.aggregate.empty() && row.name.ends_with("_" + row.aggregate)) {
        row.name.resize(row.name.size() - row.aggregate.size() - 1);
    }
    return row;
}

bool is_bookkeeping(std::string_view key) {
    return key.ends_with("_index") ||
           text::is_one_of(key,
                           {"name", "run_name", "run_type", "repetitions", "threads", "iterations", "time_unit",
                            "label", "aggregate_name", "aggregate_unit", "error_occurred", "error_message", "skipped"});
}

/// A row's numbers are counters, and its text is what the benchmark says of itself.
Labels labels_in(const Json& row) {
    auto labels = fields_of(row, {"name", "run_name", "run_type", "time_unit", "aggregate_name", "aggregate_unit",
                                  "error_occurred", "error_message", "skipped", "skip_message"});
    std::erase_if(labels, [](const auto& label) {
        const bool has_figure =
            std::ranges::any_of(text::words(text::replace_all(label.second, "=", " ")),
                                [](std::string_view word) { return looks_measured(split_quantity(word).number); });
        return has_figure || label.second == "NaN" ||
               (parse_plain_number(label.second) && !text::is_one_of(label.first, {"threads", "label"}));
    });
    return labels;
}

Subject subject_of(const Row& row, const std::string& key) {
    if (key == "real_time" || key == "cpu_time") {
        const auto spelling = row.json["time_unit"].text();
        const auto unit = parse_unit(spelling.empty() ? "ns" : spelling);
        if (unit.name != "s") {
            throw input_error(row.name + ": has the unknown time_unit '" + spelling + "'");
        }
        return {row.name, key == "real_time" ? "time" : key, unit, {}, row.scope, row.details};
    }
    return {row.name, key, unit_in_name(key).unit, {}, row.scope, row.details};
}

/// Older versions write the C locale's date, with the month first.
std::optional<double> date_of(std::string_view written, const Input& input) {
    const auto date = parse_date(written, DateOrder::month_first);
    const auto time = date ? date : parse_date(written);
    if (!time && !written.empty()) {
        input.warn("the date '" + text::shorten(written, 40) + "' cannot be read; give it with --time");
    }
    return time;
}

std::vector<Run> read_rows(Run run, const std::vector<Json>& all, const std::string& executable,
                           const Labels& context) {
    std::vector<Row> rows;
    std::set<std::pair<std::string, std::string>> present;
    std::map<std::string, std::map<std::string, std::size_t>> families;
    for (const auto& json : all) {
        auto& row = rows.emplace_back(classify(json));
        if (row.aggregate.empty() && !json.has("real_time") && !json.has("error_occurred") && !json.has("skipped")) {
            throw bad_item("benchmarks", rows.size() - 1, "has no real_time, so this is not Google Benchmark's format");
        }
        present.emplace(row.name, row.aggregate);
        // One name may be registered twice.
        auto& own = families[row.name];
        const auto occurrence = own.try_emplace(json["family_index"].text(), own.size() + 1).first->second;
        row.scope = {{"executable", executable.substr(executable.find_last_of("/\\") + 1)},
                     {"occurrence", occurrence > 1 ? std::to_string(occurrence) : ""}};
        Subject said;
        add_details(said, context, run.info);
        add_details(
            said, {{"program_dir", executable.starts_with("/tmp/") ? "" : fs::path(executable).parent_path().string()}},
            run.info);
        add_details(said, labels_in(json), run.info);
        row.details = std::move(said.details);
    }
    Repeats repeats;
    for (const auto& row : rows) {
        // Aggregates count only where they are all there is, and the median is preferred.
        const bool wanted =
            row.aggregate.empty() || (!present.contains({row.name, ""}) &&
                                      row.aggregate == (present.contains({row.name, "median"}) ? "median" : "mean"));
        if (!wanted) {
            continue;
        }
        const bool skipped = row.json["skipped"].text() == "true";
        if (skipped || row.json["error_occurred"].text() == "true" || !row.json["real_time"].number()) {
            run.measurements.push_back(
                unmeasured(subject_of(row, "real_time"), skipped ? Status::skipped : Status::failed));
            continue;
        }
        for (const auto& [key, value] : row.json.members()) {
            if (is_bookkeeping(key) || !value || (value.is_string() && !value.is_not_a_number() && !value.number())) {
                continue;
            }
            if (const auto number = value.number()) {
                repeats.add(subject_of(row, key), *number);
            } else {
                run.measurements.push_back(unmeasured(subject_of(row, key), Status::skipped));
            }
        }
    }
    repeats.move_to(run);
    return only(std::move(run));
}

std::vector<Run> read(const Input& input) {
    const auto context = input.json["context"];
    Run run{{.time = date_of(context["date"].text(), input)}};
    copy_labels(run.info.environment, context,
                {"num_cpus", "cpu_scaling_enabled", "library_build_type", "library_version"});
    add_reading(run.info, host_fact, context["host_name"].text());
    add_reading(run.info, clock_fact, context["mhz_per_cpu"].text());
    return read_rows(std::move(run), input.json["benchmarks"].items(), context["executable"].text(),
                     fields_of(context, {"executable", "host_name", "num_cpus", "mhz_per_cpu", "cpu_scaling_enabled",
                                         "aslr_enabled", "caches", "load_avg"}));
}

bool recognises_csv(const Input& input) {
    return is_export_with(input, {"name", "realtime", "timeunit"});
}

/// The table may follow lines about the machine, of which the first is the date.
std::vector<Run> read_csv(const Input& input) {
    constexpr std::size_t longest_start = 65'536;
    const auto header =
        input.text.substr(0, text::lower(input.text.substr(0, longest_start)).find("real_time")).rfind('\n') + 1;
    Run run;
    std::string executable;
    for (const auto line : text::split(input.text.substr(0, header), '\n')) {
        run.info.time = run.info.time ? run.info.time : parse_date(line, DateOrder::month_first);
        executable = line.starts_with("Running ") ? line.substr(line.find(' ') + 1) : executable;
        if (const auto words = text::words(line); text::matches("Run on (* X * MHz*", line) && words.size() > 4) {
            add_reading(run.info, clock_fact, words[4]);
        }
    }
    auto table = input;
    table.text.remove_prefix(header);
    return read_rows(
        std::move(run),
        csv_records(table, {{"real_time", "cpu_time"},
                            {"name", "iterations", "time_unit", "label", "error_occurred", "error_message"},
                            true}),
        executable, {});
}

} // namespace

extern const Reader google_benchmark_csv_reader{"google-benchmark-csv", recognises_csv, read_csv};
extern const Reader google_benchmark_reader{"google-benchmark", recognises, read};

} // namespace regress::ingest
