#include "ingest/reader.h"
#include "ingest/readings.h"
#include "support/quantile.h"

// A benchmark has a state for each device and each combination of its axes' values. A state's figures are its
// summaries, each known by a tag, in seconds, bytes and hertz.
namespace regress::ingest {
namespace {

// nvbench records no throttle flag, only the clock as a share of the card's default. A few percent below is usual.
constexpr double least_unthrottled_share = 0.9;

using Summaries = std::map<std::string, std::optional<double>>;

bool recognises(const Input& input) {
    const auto first = input.json["benchmarks"].first();
    return first.has("states") && first.has("axes");
}

/// A list of `name`, `type` and `value`.
Labels named_values(const Json& list) {
    Labels values;
    for (const auto& item : list.items()) {
        values[item["name"].text()] = item["value"].text();
    }
    return values;
}

Summaries summaries_of(const Json& state) {
    if (state["summaries"].is_object()) {
        throw input_error("is nvbench's JSON from before its version 1.0", "Build with a newer nvbench.");
    }
    Summaries summaries;
    for (const auto& summary : state["summaries"].items()) {
        summaries[summary["tag"].text()] = parse_plain_number(named_values(summary["data"])["value"]);
    }
    return summaries;
}

Labels dimensions_of(const Json& state, const std::string& device) {
    Labels dimensions{{"device", device}};
    for (const auto& [axis, value] : named_values(state["axis_values"])) {
        dimensions[text::is_one_of(axis, {"device", "machine", "os"}) ? "axis." + axis : axis] = value;
    }
    return dimensions;
}

/// Why a state has no time. One that threw is written as skipped, and one whose every sample was discarded for
/// throttling has only their number.
Status status_of_untimed(const Json& state, const Summaries& summaries) {
    if (state["skip_reason"].text().starts_with("Unexpected error")) {
        return Status::failed;
    }
    return state["is_skipped"].text() != "true" && summaries.contains("nv/cold/sample_size") ? Status::timeout
                                                                                             : Status::skipped;
}

void add_state(Run& run, const Subject& subject, const Json& state, Summaries summaries) {
    const auto add = [&](const char* metric, Unit unit, std::optional<double> value, std::vector<Trial> trials) {
        if (value) {
            auto own = subject;
            own.metric = metric;
            own.unit = std::move(unit);
            run.measurements.push_back(measured(std::move(own), value, std::move(trials)));
        }
    };
    const bool is_cpu_only = summaries.contains("nv/cpu_only/time/cpu/mean");
    const std::string measure = is_cpu_only ? "nv/cpu_only/" : "nv/cold/";
    const auto time = measure + (is_cpu_only ? "time/cpu/" : "time/gpu/");
    const auto mean = summaries[time + "mean"];
    const auto batch = summaries["nv/batch/time/gpu/mean"];
    if (state["is_skipped"].text() == "true" || (!mean && !batch)) {
        run.measurements.push_back(unmeasured(subject, status_of_untimed(state, summaries)));
        return;
    }
    const double spread = mean.value_or(0) * summaries[time + "stdev/relative"].value_or(0);
    add("time", {"s"}, mean, one_summary(mean, spread, summaries[measure + "sample_size"]));
    add("batch_time", {"s"}, batch, {});
    add("items_per_second", parse_unit("items/s"), summaries[measure + "bw/item_rate"], {});
    add("bytes_per_second", parse_unit("B/s"), summaries[measure + "bw/global/bytes_per_second"], {});
}

std::vector<Run> read(const Input& input) {
    Labels devices;
    for (const auto& device : input.json["devices"].items()) {
        devices[device["id"].text()] = device["name"].text();
    }
    const auto program = input.json["meta"]["argv"].first().text();
    const auto executable = program.substr(program.find_last_of("/\\") + 1);
    Run run;
    Occurrences occurrences;
    std::vector<double> clock_shares;
    for (const auto& benchmark : input.json["benchmarks"].items()) {
        auto subject = occurrences.next({benchmark["name"].text(), "time", {"s"}, {}, {{"executable", executable}}});
        for (const auto& state : benchmark["states"].items()) {
            auto summaries = summaries_of(state);
            if (const auto hertz = summaries["nv/cold/sm_clock_rate/mean"]) {
                add_reading(run.info, clock_fact, std::to_string(*hertz / 1e6));
            }
            if (const auto share = summaries["nv/cold/sm_clock_rate/scaling/percent"]) {
                clock_shares.push_back(*share);
            }
            subject.dimensions = dimensions_of(state, devices[state["device"].text()]);
            add_state(run, subject, state, std::move(summaries));
        }
    }
    if (!clock_shares.empty()) {
        add_reading(run.info, throttle_fact, median(clock_shares) < least_unthrottled_share ? "yes" : "no");
    }
    return only(std::move(run));
}

} // namespace

extern const Reader nvbench_reader{"nvbench", recognises, read};

} // namespace regress::ingest
