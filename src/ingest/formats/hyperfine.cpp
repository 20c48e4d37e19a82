#include "ingest/formats/csv_export.h"

#include "stats/robust.h"

#include <algorithm>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return input.json["results"].is_array() && input.json["results"].first().has("command");
}

Labels others_in(const Json& result) {
    return without_figures(fields_of(result, {"command", "parameters", "mean", "stddev", "median", "user", "system",
                                              "min", "max", "times", "exit_codes", "memory_usage_byte"}));
}

Measurement read_result(const Json& result, const Input& input, RunInfo& run) {
    Subject subject{
        .benchmark = result["command"].text(), .metric = "time", .unit = {"s"}, .meaning = meanings::duration};
    subject.dimensions = labels_of(result["parameters"]);
    add_details(subject, others_in(result), run);
    const auto times = result["times"].numbers();
    const auto codes = result["exit_codes"].items();
    std::vector<double> passed;
    for (std::size_t i = 0; i < times.size(); ++i) {
        if (i >= codes.size() || codes[i].number() == 0) {
            passed.push_back(times[i]);
        }
    }
    if (times.empty() && !result.has("mean")) {
        throw input_error(subject.benchmark + ": has neither times nor a mean");
    }
    if (times.empty()) {
        return measured(subject, result["mean"].number());
    }
    // Hyperfine goes on after an error only when told to, by -i. Codes from 126 up are the shell's, for a command that
    // could not start or was killed.
    const auto is_as_first = [&](const Json& code) {
        return code.number() == codes[0].number() && code.number().value_or(126) < 126;
    };
    if (passed.empty() && std::ranges::all_of(codes, is_as_first)) {
        subject.scope["exit_code"] = codes[0].text();
        passed = times;
    }
    if (passed.empty()) {
        return unmeasured(subject, Status::failed);
    }
    if (passed.size() == times.size()) {
        return measured(subject, result["mean"].number(), trial_each(passed));
    }
    input.warn(subject.benchmark + ": left out " + text::count(times.size() - passed.size(), "run") +
               " that exited with an error");
    auto measurement = measured(subject, stats::mean(passed), trial_each(passed));
    measurement.flaw = 2 * passed.size() < times.size() ? Flaw::most_failed : Flaw::some_failed;
    return measurement;
}

std::vector<Run> read(const Input& input) {
    Run run;
    for (const auto& result : input.json["results"].items()) {
        run.measurements.push_back(read_result(result, input, run.info));
    }
    return only(std::move(run));
}

bool recognises_csv(const Input& input) {
    return is_export_with(input, {"command", "mean"}) && has_any_column(input, {"stddev", "user", "system"});
}

std::vector<Run> read_csv(const Input& input) {
    Run run;
    for (const auto& row :
         csv_records(input, {{"mean", "median", "stddev"}, {"command", "user", "system", "min", "max"}})) {
        Subject subject{
            .benchmark = row["command"].text(), .metric = "time", .unit = {"s"}, .meaning = meanings::duration};
        subject.dimensions = with_prefix(row, "parameter_");
        add_details(subject, others_in(row), run.info);
        run.measurements.push_back(measured(subject, row["mean"].number()));
    }
    return only(std::move(run));
}

} // namespace

extern const Reader hyperfine_csv_reader{"hyperfine-csv", recognises_csv, read_csv};
extern const Reader hyperfine_reader{"hyperfine", recognises, read};

} // namespace regress::ingest
