#include "ingest/formats/declared.h"
#include "ingest/identity.h"
#include "model/runs.h"

#include <algorithm>

namespace regress::ingest {
namespace {

constexpr std::string_view heading = "MLPerf Results Summary";

/// The summary of an accuracy run has the same name, and only the closing lines.
bool recognises(const Input& input) {
    return !input.json && (text::contains(input.text, heading) || (input.path.filename() == "mlperf_log_summary.txt" &&
                                                                   text::contains(input.text, " encountered")));
}

/// Lines of `name : value`, each name once.
std::vector<std::pair<std::string, std::string>> fields_in(std::string_view text) {
    std::vector<std::pair<std::string, std::string>> fields;
    Labels seen;
    for (const auto line : text::split(text, '\n')) {
        const auto colon = line.find(':');
        if (const std::string name(text::trim(line.substr(0, colon)));
            colon != std::string_view::npos && seen.emplace(name, "").second) {
            fields.emplace_back(name, text::trim(line.substr(colon + 1)));
        }
    }
    return fields;
}

/// The summary names neither model nor system. Submissions and MLCFlow have it in
/// `results/<system>/<model>/<scenario>/[TEST01/]performance/run_1`. An interactive run calls itself a server's.
void place(Subject& subject, const fs::path& file, RunInfo& run) {
    std::vector<std::string> folders; // the innermost first
    for (const auto& folder : file.parent_path()) {
        folders.insert(folders.begin(), folder.string());
    }
    auto& scenario = subject.dimensions["scenario"];
    const auto own = std::ranges::find_if(folders, [&](const std::string& folder) {
        return text::lower(folder) == text::lower(scenario) || text::lower(folder) == "interactive";
    });
    const auto above = [&](std::ptrdiff_t steps) { return folders.end() - own > steps ? own[steps] : ""; };
    scenario = text::lower(above(0)) == "interactive" ? "Interactive" : scenario;
    subject.scope["model"] = workflow_run(above(1)) ? "" : above(1);
    for (const auto& folder : std::span(folders.begin(), own == folders.end() ? folders.begin() : own)) {
        if (text::matches("TEST??", folder) || folder == "ranging") {
            subject.scope["test"] = folder;
        }
    }
    if (above(3).ends_with("results") || above(3) == "compliance") {
        add_details(subject,
                    {{"system", above(2)},
                     {"submitter", above(3).ends_with("_results") ? "" : above(4)},
                     {"division", text::is_one_of(above(5), {"closed", "open", "network"}) ? above(5) : ""}},
                    run);
    }
}

/// As older releases spell it.
std::string metric_of(std::string name) {
    for (const auto& [now, before] :
         {std::pair{" (ns)", ""}, {".0th", "th"}, {"time per output", "time to output"}, {" ", "_"}}) {
        name = text::replace_all(name, now, before);
    }
    return name;
}

/// A percentile's name starts with its number, and the mean's does not.
Meaning meaning_of_latency(std::string_view name) {
    const auto number = name.substr(0, name.find_first_not_of("0123456789."));
    return at_percentile(meanings::duration, parse_plain_number(number).value_or(0));
}

void read_summary(std::string_view summary, const Input& input, Run& run) {
    const auto end = std::min(summary.find("Test Parameters Used"), summary.size());
    const auto figures = fields_in(summary.substr(0, end));
    Labels fields(figures.begin(), figures.end());
    if (!fields.contains("Result is") && end == summary.size() && fields["Mode"] != "AccuracyOnly") {
        throw input_error("ends in the middle of an MLPerf summary", "The run may have been cut off.");
    }
    Subject subject{fields["SUT name"], {}, {}, {{"scenario", text::replace_all(fields["Scenario"], " ", "")}}};
    place(subject, input.path, run.info);
    // A target is often tuned anew for each run, so it does not start a series.
    const auto parameters = fields_in(summary.substr(end, summary.find("\n\n", end) - end));
    add_details(subject, {{"mode", fields["Mode"]}}, run.info);
    add_details(subject, {parameters.begin(), parameters.end()}, run.info);
    for (const auto& [name, value] : figures) {
        const auto plain = text::lower(name);
        const bool is_rate = (text::contains(plain, "per second") && !plain.starts_with("scheduled")) ||
                             plain.starts_with("qps w/o") || plain.starts_with("tps w/o");
        const bool is_latency = plain.ends_with("(ns)") && !plain.starts_with("min ") && !plain.starts_with("max ");
        if (is_rate || is_latency) {
            const bool is_of_tokens = text::contains(plain, "tokens") || plain.starts_with("tps");
            subject.unit = parse_unit(is_latency ? "ns" : (is_of_tokens ? "tokens/s" : "samples/s"));
            subject.metric = metric_of(plain);
            subject.meaning = is_latency ? meaning_of_latency(plain) : meanings::rate;
            run.measurements.push_back(fields["Result is"] == "INVALID"
                                           ? unmeasured(subject, Status::failed, Flaw::invalid)
                                           : measured(subject, parse_number(value)));
        }
    }
}

std::vector<Run> read(const Input& input) {
    Run run;
    auto start = input.text.find(heading);
    if (start == std::string_view::npos) {
        return {};
    }
    while (start != std::string_view::npos) {
        const auto next = input.text.find(heading, start + 1);
        read_summary(input.text.substr(start, next - start), input, run);
        start = next;
    }
    return only(std::move(run));
}

} // namespace

extern const Reader mlperf_reader{"mlperf", recognises, read, true};

} // namespace regress::ingest
