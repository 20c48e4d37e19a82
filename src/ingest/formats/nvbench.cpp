#include "ingest/formats/nvbench.h"

#include "ingest/identity.h"
#include "ingest/readings.h"
#include "support/quantile.h"

namespace regress::ingest {
namespace nvbench {

void States::add(Subject benchmark, const State& state) {
    constexpr double hertz_in_mhz = 1e6;
    if (state.clock) {
        add_reading(run_.info, clock_fact, std::to_string(*state.clock / hertz_in_mhz));
    }
    if (state.clock_share) {
        clock_shares_.push_back(*state.clock_share);
    }
    benchmark.dimensions = {{"device", state.device}};
    for (const auto& [axis, value] : state.axes) {
        benchmark.dimensions[text::is_one_of(axis, {"device", "machine", "os"}) ? "axis." + axis : axis] = value;
    }
    add_details(benchmark, state.details, run_.info);
    const auto time = figure_of(benchmark, "time", {"s"}, meanings::duration);
    if (state.skip) {
        run_.measurements.push_back(unmeasured(time, *state.skip));
        return;
    }
    if (!state.time && !state.batch_time) {
        // A state whose every sample was discarded for throttling has only their number.
        run_.measurements.push_back(unmeasured(time, state.samples ? Status::timeout : Status::skipped));
        return;
    }
    if (state.time) {
        run_.measurements.push_back(
            measured(time, state.time, one_summary(state.time, *state.time * state.noise.value_or(0), state.samples)));
    }
    const auto add_side = [&](const char* metric, const char* unit, Meaning meaning, std::optional<double> value) {
        if (value) {
            run_.measurements.push_back(measured(figure_of(benchmark, metric, parse_unit(unit), meaning), value));
        }
    };
    add_side("batch_time", "s", meanings::side_duration, state.batch_time);
    add_side("items_per_second", "items/s", meanings::side_rate, state.items_per_second);
    add_side("bytes_per_second", "B/s", meanings::side_rate, state.bytes_per_second);
}

Run States::finish() {
    // nvbench records no throttle flag, only the clock as a share of the card's default. A few percent below is usual.
    constexpr double least_unthrottled_share = 0.9;
    if (!clock_shares_.empty()) {
        add_reading(run_.info, throttle_fact, median(clock_shares_) < least_unthrottled_share ? "yes" : "no");
    }
    return std::move(run_);
}

} // namespace nvbench

namespace {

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

/// nvbench gives the first reason for a state that threw. A benchmark gives the second for one that did not fit.
std::optional<Status> skip_of(const Json& state) {
    if (state["is_skipped"].text() != "true") {
        return std::nullopt;
    }
    const auto reason = text::lower(state["skip_reason"].text());
    return reason.starts_with("unexpected error") || text::contains(reason, "out of memory") ? Status::failed
                                                                                             : Status::skipped;
}

nvbench::State read_state(const Json& state, const std::string& device, Declarations& declared) {
    if (state["summaries"].is_object()) {
        throw input_error("is nvbench's JSON from before its version 1.0", "Build with a newer nvbench.");
    }
    Labels summaries;
    for (const auto& summary : state["summaries"].items()) {
        summaries[summary["tag"].text()] = named_values(summary["data"])["value"];
    }
    const auto take = [&](const std::string& tag, Role role, std::string_view why) -> std::optional<double> {
        const auto summary = summaries.extract(tag);
        if (!summary) {
            return std::nullopt;
        }
        declared.add(tag, role, why);
        return parse_plain_number(summary.mapped());
    };
    const bool is_cpu_only = summaries.contains("nv/cpu_only/time/cpu/mean");
    const std::string measure = is_cpu_only ? "nv/cpu_only/" : "nv/cold/";
    const auto time = measure + (is_cpu_only ? "time/cpu/" : "time/gpu/");
    nvbench::State read{.device = device,
                        .axes = named_values(state["axis_values"]),
                        .skip = skip_of(state),
                        .time = take(time + "mean", Role::result, "a duration"),
                        .noise = take(time + "stdev/relative", Role::remark, "weighs the time"),
                        .samples = take(measure + "sample_size", Role::remark, "weighs the time"),
                        .batch_time = take("nv/batch/time/gpu/mean", Role::result, "a duration"),
                        .items_per_second = take(measure + "bw/item_rate", Role::result, "a rate"),
                        .bytes_per_second = take(measure + "bw/global/bytes_per_second", Role::result, "a rate"),
                        .clock = take("nv/cold/sm_clock_rate/mean", Role::fact, "the card's clock"),
                        .clock_share = take("nv/cold/sm_clock_rate/scaling/percent", Role::fact, "the card's clock")};
    for (const auto& axis : read.axes) {
        declared.add(axis.first, Role::parameter, "an axis");
    }
    for (const auto& other : summaries) {
        declared.add(other.first, Role::remark, "another summary");
    }
    return read;
}

std::vector<Run> read(const Input& input) {
    Labels devices;
    for (const auto& device : input.json["devices"].items()) {
        devices[device["id"].text()] = device["name"].text();
    }
    const auto executable = split_path(input.json["meta"]["argv"].first().text()).file;
    nvbench::States states;
    Declarations declared;
    declared.add("is_skipped", Role::status, "a failure if the state threw or ran out of memory");
    Occurrences occurrences;
    for (const auto& benchmark : input.json["benchmarks"].items()) {
        const auto subject = occurrences.next({benchmark["name"].text(), {}, {}, {}, {{"executable", executable}}});
        for (const auto& state : benchmark["states"].items()) {
            states.add(subject, read_state(state, devices[state["device"].text()], declared));
        }
    }
    auto run = states.finish();
    run.fields = declared.fields();
    return only(std::move(run));
}

} // namespace

extern const Reader nvbench_reader{"nvbench", recognises, read};

} // namespace regress::ingest
