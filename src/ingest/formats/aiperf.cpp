#include "ingest/formats/aiperf.h"

#include "ingest/grid.h"
#include "ingest/identity.h"
#include "ingest/readings.h"

#include <fmt/format.h>

#include <algorithm>

namespace regress::ingest {
namespace aiperf {
namespace {

struct Known {
    std::string_view tag;
    std::string_view unit; ///< empty for a duration, whose unit the file gives
    Meaning meaning;
};

// No request may meet its targets while the server works well.
constexpr Meaning goodput{Sort::speed, Better::higher, Range::not_negative};

constexpr std::array results{Known{"request_latency", "", meanings::duration},
                             Known{"time_to_first_token", "", meanings::side_duration},
                             Known{"time_to_second_token", "", meanings::side_duration},
                             Known{"time_to_first_output_token", "", meanings::side_duration},
                             Known{"inter_token_latency", "", meanings::side_duration},
                             Known{"inter_chunk_latency", "", meanings::side_duration},
                             Known{"image_latency", "", meanings::side_duration},
                             Known{"video_inference_time", "", meanings::side_duration},
                             Known{"request_throughput", "req/s", meanings::rate},
                             Known{"goodput", "req/s", goodput},
                             Known{"request_goodput", "req/s", goodput},
                             Known{"output_token_throughput", "tokens/s", meanings::rate},
                             Known{"total_token_throughput", "tokens/s", meanings::side_rate},
                             Known{"output_token_throughput_per_user", "tokens/s", meanings::side_rate},
                             Known{"output_token_throughput_per_request", "tokens/s", meanings::side_rate},
                             Known{"e2e_output_token_throughput", "tokens/s", meanings::side_rate},
                             Known{"prefill_throughput", "tokens/s", meanings::side_rate},
                             Known{"prefill_throughput_per_user", "tokens/s", meanings::side_rate},
                             Known{"image_throughput", "images/s", meanings::side_rate},
                             Known{"output_sequence_length", "tokens", meanings::work}};

std::optional<double> mean_of(const LoadTest& test, std::string_view tag) {
    for (const auto& metric : test.metrics) {
        if (letters(metric.title) == letters(tag) && metric.statistics.contains("avg")) {
            return metric.statistics.at("avg");
        }
    }
    return std::nullopt;
}

/// Requests differ in length, so their spread says nothing of a run's noise, and is not kept.
void add_metric(const LoadTest& test, const Metric& metric, const Known& known, Run& run) {
    const bool is_duration = known.unit.empty();
    const auto unit = parse_unit(is_duration ? metric.unit : known.unit);
    if (is_duration && unit.name != "s") {
        throw input_error("the unit of " + metric.title + " is '" + text::shorten(metric.unit, 40) +
                          "', which is no unit of time");
    }
    auto meaning = known.meaning;
    meaning.resolution = test.step * unit.factor;
    if (!metric.statistics.contains("avg") && meaning.standing == Standing::headline) {
        run.measurements.push_back(
            unmeasured(figure_of(test.benchmark, std::string(known.tag), unit, meaning), Status::failed));
    }
    for (const std::string percentile : {"", "50", "90", "95", "99"}) {
        const auto figure = metric.statistics.find(percentile.empty() ? "avg" : "p" + percentile);
        if (figure == metric.statistics.end() || (!is_duration && !percentile.empty())) {
            continue;
        }
        auto subject = statistic_of(test.benchmark, std::string(known.tag), unit, meaning, percentile);
        run.measurements.push_back(test.was_cut_short ? unmeasured(std::move(subject), Status::failed, Flaw::invalid)
                                                      : measured(std::move(subject), figure->second));
    }
}

/// In percent. AIPerf leaves out a count that is 0. genai-perf counts no errors, and gives no duration either.
std::optional<double> error_rate_of(const LoadTest& test) {
    const double failed = std::max(test.listed_errors, mean_of(test, "error_request_count").value_or(0));
    if (failed > 0) {
        return 100 * failed / (failed + std::max(0.0, mean_of(test, "request_count").value_or(0)));
    }
    if (const auto rate = mean_of(test, "request_error_rate")) {
        return rate;
    }
    return mean_of(test, "benchmark_duration") ? std::optional(0.0) : std::nullopt;
}

} // namespace

void add_results(const LoadTest& test, Run& run, Declarations& declared) {
    const auto count_before = run.measurements.size();
    for (const auto& metric : test.metrics) {
        const auto known =
            std::ranges::find(results, letters(metric.title), [](const Known& one) { return letters(one.tag); });
        if (known != results.end()) {
            add_metric(test, metric, *known, run);
            declared.add(metric.title, Role::result,
                         known->unit.empty() ? "a duration: its mean, p50, p90, p95 and p99" : "its mean");
        } else if (is_titled(metric.title, {"errorrequestcount", "requestcount", "requesterrorrate"})) {
            declared.add(metric.title, Role::status, "gives the share of requests that failed");
        } else {
            declared.add(metric.title, Role::remark, "describes the load or the client");
        }
    }
    const auto error_rate = error_rate_of(test);
    if (run.measurements.size() == count_before && (error_rate > 0 || test.was_cut_short)) {
        Meaning meaning = meanings::duration;
        meaning.resolution = test.step * parse_unit("ms").factor;
        run.measurements.push_back(unmeasured(figure_of(test.benchmark, "request_latency", {"s"}, meaning),
                                              Status::failed,
                                              test.was_cut_short ? Flaw::invalid : Flaw::requests_failed));
    }
    if (error_rate) {
        run.measurements.push_back(
            measured(figure_of(test.benchmark, "error_rate", {"%"}, {Sort::failures, Better::lower, Range::percent}),
                     error_rate));
    }
}

void add_telemetry(std::string_view title, std::optional<double> mean, RunInfo& run) {
    if (mean && is_titled(title, {"smclockfrequency", "gpuclocksm"})) {
        add_reading(run, clock_fact, std::to_string(*mean));
    } else if (mean && is_titled(title, {"gputemperature", "nvidiatemperature"})) {
        add_reading(run, temperature_fact, std::to_string(*mean));
    }
}

} // namespace aiperf

namespace {

/// AIPerf's first release has them under `records`.
Json metrics_in(const Json& file) {
    return file["records"].is_object() ? file["records"] : file;
}

bool is_export(const Json& file) {
    const auto metrics = metrics_in(file);
    const bool has_metrics = metrics["request_latency"].has("unit") || metrics["request_throughput"].has("unit") ||
                             metrics["error_request_count"].has("unit");
    return has_metrics || (file.has("input_config") && file.has("error_summary"));
}

/// The requests, the server's counters and the like, which lie beside an export in its folder of artifacts.
bool is_side_file(const Input& input) {
    const auto stem = input.path.stem().string();
    if (input.named ||
        !text::is_one_of(stem, {"inputs", "profile_export", "profile_export_raw", "profile_export_aiperf_timeslices",
                                "gpu_telemetry_export", "server_metrics_export"})) {
        return false;
    }
    return input.neighbour(input.path.parent_path() / "profile_export_aiperf.json") ||
           input.neighbour(input.path.parent_path() / "profile_export_genai_perf.json");
}

bool recognises(const Input& input) {
    return is_export(input.json) || is_side_file(input);
}

/// The text at the first of some JSON Pointers that has any. Each release lays its settings out anew.
std::string first_text(const Json& object, std::initializer_list<std::string_view> pointers) {
    for (const auto pointer : pointers) {
        // A rate is 10 in one release and 10.0 in another.
        if (const auto found = object.at(pointer); !found.is_string() && found.number()) {
            return fmt::format("{}", *found.number());
        }
        if (auto found = object.at(pointer).text(); !found.empty()) {
            return found;
        }
    }
    return {};
}

/// The object that says how much load was measured.
Json load_in(const Json& config) {
    for (const auto& phase : config["phases"].items()) {
        if (phase["exclude_from_results"].text() != "true" && phase["name"].text() != "warmup") {
            return phase;
        }
    }
    for (const auto* pointer : {"/loadgen", "/perf_analyzer/stimulus"}) {
        if (config.at(pointer)) {
            return config.at(pointer);
        }
    }
    return config;
}

Subject benchmark_of(const Json& config, RunInfo& run) {
    const auto model =
        first_text(config, {"/models/items/0/name", "/endpoint/model_names/0", "/model_names/0", "/model/0", "/model"});
    const auto load = load_in(config);
    Subject subject{model.empty() ? "serving" : model};
    subject.dimensions = {{"concurrency", first_text(load, {"/concurrency"})},
                          {"request_rate", first_text(load, {"/request_rate", "/rate"})}};
    subject.scope = {
        {"endpoint", first_text(config, {"/endpoint/type", "/endpoint_type"})},
        {"streaming", first_text(config, {"/endpoint/streaming", "/streaming"})},
        {"dataset", first_text(config, {"/datasets/0/dataset", "/input/public_dataset"})},
        {"input_len", first_text(config, {"/datasets/0/prompts/isl/mean", "/datasets/0/prompts/isl/value",
                                          "/datasets/0/prompts/isl", "/input/prompt/input_tokens/mean",
                                          "/input/synthetic_tokens/mean", "/synthetic_input_tokens_mean"})},
        {"output_len",
         first_text(config, {"/datasets/0/prompts/osl/mean", "/datasets/0/prompts/osl/value", "/datasets/0/prompts/osl",
                             "/input/prompt/output_tokens/mean", "/input/output_tokens/mean", "/output_tokens_mean"})}};
    // A request's headers may hold a key to the service.
    add_details(subject, fields_of(config["input"], {"header", "headers"}), run);
    add_details(subject, fields_of(config["datasets"].first()), run);
    add_details(subject, labels_of(load), run);
    return subject;
}

void read_telemetry(const Json& file, RunInfo& run) {
    for (const auto& endpoint : file["telemetry_data"]["endpoints"].members()) {
        for (const auto& gpu : endpoint.second["gpus"].members()) {
            run.environment.try_emplace("gpu", gpu.second["gpu_name"].text());
            add_reading(run, "gpu_uuid", gpu.second["gpu_uuid"].text());
            for (const auto& [title, metric] : gpu.second["metrics"].members()) {
                aiperf::add_telemetry(title, metric["avg"].number(), run);
            }
        }
    }
    for (const auto& [title, metric] : file["telemetry_stats"].members()) {
        for (const auto& gpu : metric.members()) {
            aiperf::add_telemetry(title, gpu.second["avg"].number(), run);
        }
    }
}

std::vector<Run> read(const Input& input) {
    const auto& file = input.json;
    if (!is_export(file)) {
        return {};
    }
    Run run{{.time = time_of(file["start_time"])}};
    copy_labels(run.info.environment, file, {"aiperf_version"});
    read_telemetry(file, run.info);
    aiperf::LoadTest test{benchmark_of(file["input_config"], run.info)};
    test.was_cut_short = file["was_cancelled"].text() == "true" || file["is_complete"].text() == "false";
    for (const auto& error : file["error_summary"].items()) {
        test.listed_errors += error["count"].number().value_or(0);
    }
    for (const auto& [tag, figures] : metrics_in(file).members()) {
        if (!figures.has("unit")) {
            continue;
        }
        auto& metric = test.metrics.emplace_back(aiperf::Metric{tag, figures["unit"].text()});
        for (const auto& [statistic, figure] : figures.members()) {
            if (const auto value = figure.number()) {
                metric.statistics[statistic] = *value;
            }
        }
    }
    Declarations declared;
    declared.add("input_config", Role::parameter, "the model, the load, the endpoint and the lengths");
    declared.add("was_cancelled, error_summary", Role::status, "the test or its requests failed");
    aiperf::add_results(test, run, declared);
    run.fields = declared.fields();
    return only(std::move(run));
}

} // namespace

extern const Reader aiperf_reader{"aiperf", recognises, read};

} // namespace regress::ingest
