#include "ingest/formats/csv_export.h"
#include "ingest/formats/table_words.h"
#include "ingest/readings.h"
#include "model/guess.h"

#include <algorithm>
#include <cmath>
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

Unit time_unit_of(const Row& row) {
    const auto spelling = row.json["time_unit"].text();
    auto unit = parse_unit(spelling.empty() ? "ns" : spelling);
    if (unit.name != "s") {
        throw input_error(row.name + ": has the unknown time_unit '" + spelling + "'");
    }
    return unit;
}

/// The library's own counters, and those of its memory manager. Unstated for one that a benchmark named.
Meaning meaning_of(std::string_view counter) {
    if (text::is_one_of(counter, {"bytes_per_second", "items_per_second"})) {
        return meanings::side_rate;
    }
    if (counter == "allocs_per_iter") {
        return meanings::cost;
    }
    if (text::is_one_of(counter, {"max_bytes_used", "total_allocated_bytes"})) {
        return meanings::allocated;
    }
    if (counter == "net_heap_growth") {
        return {.sort = Sort::size, .better = Better::lower, .range = Range::any};
    }
    return {};
}

/// A file does not say which counters the library divided by the time. But such a one, times the time, gives back the
/// benchmark's whole count to the last bit, for one iteration or for all.
bool is_count_over_time(const Row& row, const Json& counter) {
    constexpr double rounding = 1e-14; // of a few operations on doubles
    constexpr double largest = 1e9;    // beyond this, a product is too often whole by chance
    const auto value = counter.number();
    if (!value || *value == std::round(*value)) {
        return false;
    }
    for (const char* clock : {"real_time", "cpu_time"}) {
        const double each = *value * row.json[clock].number().value_or(0) * time_unit_of(row).factor;
        for (const double count : {each, each * row.json["iterations"].number().value_or(1)}) {
            if (count > 0 && count < largest && std::abs(count - std::round(count)) < rounding * count) {
                return looks_measured(counter.text());
            }
        }
    }
    return false;
}

/// The counters that are rates, of those whose names do not say which way is better.
std::set<std::string> unnamed_rates(const std::vector<Row>& rows) {
    std::set<std::string> rates;
    std::map<std::string, bool> is_open; // by counter
    for (const auto& row : rows) {
        for (const auto& [key, value] : row.json.members()) {
            if (!is_open.contains(key)) {
                is_open[key] = !is_bookkeeping(key) && meaning_of(key).sort == Sort::unstated &&
                               !guess_meaning(key, unit_in_name(key).unit).better;
            }
            // `rate` alone is the library's word for them. Kokkos marks it as a figure of merit.
            if (is_open[key] &&
                (text::is_one_of(letters(key), {"rate", "fomrate"}) || is_count_over_time(row, value))) {
                rates.insert(key);
                is_open[key] = false;
            }
        }
    }
    return rates;
}

Subject subject_of(const Row& row, const std::string& key, const std::set<std::string>& rates) {
    Subject subject{.benchmark = row.name, .metric = key, .scope = row.scope, .details = row.details};
    if (key == "real_time") {
        subject.metric = "time";
        subject.unit = time_unit_of(row);
        subject.meaning = meanings::duration;
    } else if (key == "cpu_time") {
        subject.unit = time_unit_of(row);
        subject.meaning = meanings::side_duration;
    } else {
        subject.unit = unit_in_name(key).unit;
        subject.meaning = rates.contains(key) ? meanings::side_rate : meaning_of(key);
    }
    return subject;
}

/// The library records no commit, so programs add it to the context, under names of their own.
void take_commit(RunInfo& run, const Json& context) {
    for (const auto& [key, value] : labels_of(context)) {
        const auto name = letters(key);
        if (is_commit(value) &&
            text::is_one_of(name, {"commit", "commithash", "gitcommit", "gitcommithash", "gitcommitsha", "gitcommitid",
                                   "gitsha", "githash", "gitrevision"})) {
            run.commit = value;
        } else if (name == "gitbranch") {
            run.branch = value;
        }
    }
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
    const auto rates = unnamed_rates(rows);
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
                unmeasured(subject_of(row, "real_time", rates), skipped ? Status::skipped : Status::failed));
            continue;
        }
        for (const auto& [key, value] : row.json.members()) {
            if (is_bookkeeping(key) || !value || (value.is_string() && !value.is_not_a_number() && !value.number())) {
                continue;
            }
            if (const auto number = value.number()) {
                repeats.add(subject_of(row, key, rates), *number);
            } else {
                run.measurements.push_back(unmeasured(subject_of(row, key, rates), Status::skipped));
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
    take_commit(run.info, context);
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
