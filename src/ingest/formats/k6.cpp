#include "ingest/identity.h"
#include "model/guess.h"

#include <algorithm>
#include <set>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return input.json["metrics"].is_object() &&
           (input.json.has("root_group") || input.json["metrics"].has("iteration_duration"));
}

/// `--summary-export` does not say which trends are times, so k6's own are known by their names.
bool is_time(const std::string& name, const Json& metric) {
    const auto stem = name.substr(0, name.find('{'));
    return metric.has("contains")
               ? metric["contains"].text() == "time"
               : stem.starts_with("http_req_") || stem.ends_with("_duration") || stem == "ws_connecting";
}

/// The summary does not name its script, but it does name the script's groups and checks. They are a list, or in
/// `--summary-export` an object.
Labels script_of(const Json& root) {
    Labels script;
    for (const char* kind : {"groups", "checks"}) {
        std::set<std::string> names;
        std::ranges::for_each(root[kind].items(), [&](const Json& item) { names.insert(item["name"].text()); });
        std::ranges::for_each(root[kind].members(), [&](const auto& member) { names.insert(member.first); });
        script[kind] = text::shorten(text::join({names.begin(), names.end()}, ", "), 200);
    }
    return script;
}

/// A share is of checks that passed, of requests that failed, or of whatever a script chose to count.
Subject share_named(const std::string& name) {
    Subject subject{name, "share"};
    if (text::contains(name, "failed")) {
        subject.meaning = {Sort::failures, Better::lower, Range::share};
    } else if (name.starts_with("checks")) {
        subject.unit.better = Better::higher;
        subject.meaning = {name == "checks" ? Sort::check : Sort::other, Better::higher, Range::share};
    } else {
        subject.unit.better_guessed = true;
        subject.meaning = guess_meaning(name, subject.unit);
        subject.meaning.range = Range::share;
    }
    return subject;
}

Subject statistic_of(const std::string& name, const std::string& statistic, const Json& metric) {
    const auto stem = name.substr(0, name.find('{'));
    Subject subject{name, statistic, is_time(name, metric) ? parse_unit("ms") : unit_in_name(name).unit};
    subject.meaning = guess_meaning(stem + " " + statistic, subject.unit);
    // A connection that is kept open skips most phases of a request.
    if (stem.starts_with("http_req_") && stem != "http_req_duration") {
        subject.meaning.range = Range::not_negative;
    }
    return subject;
}

std::vector<Run> read(const Input& input) {
    Run run;
    for (const auto& [name, metric] : input.json["metrics"].members()) {
        const auto values = metric["values"].is_object() ? metric["values"] : metric;
        if (values.has("passes")) {
            run.measurements.push_back(
                measured(share_named(name), values[values.has("rate") ? "rate" : "value"].number()));
        } else if (values.has("rate") && text::is_one_of(name.substr(0, name.find('{')), {"iterations", "http_reqs"})) {
            // Other counters, such as the bytes sent, only follow these.
            run.measurements.push_back(measured({name, "throughput", parse_unit("ops/s")}, values["rate"].number()));
        }
        // The least and the greatest are single requests, and too noisy to judge.
        for (const auto& [statistic, value] : values.members()) {
            if (statistic == "avg" || statistic == "med" || statistic.starts_with("p(")) {
                run.measurements.push_back(measured(statistic_of(name, statistic, metric), value.number()));
            }
        }
    }
    Subject script;
    add_details(script, script_of(input.json["root_group"]), run.info);
    std::ranges::for_each(run.measurements,
                          [number = number_of(script.details)](Measurement& one) { one.details = number; });
    return only(std::move(run));
}

} // namespace

extern const Reader k6_reader{"k6", recognises, read};

} // namespace regress::ingest
