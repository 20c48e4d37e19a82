#include "ingest/formats/executorch.h"

#include "ingest/formats/phone_records.h"

namespace regress::ingest {
namespace {

/// The CUDA benchmark's `benchmark_results.json`.
bool is_summary(const Json& json) {
    return json.has("model_name") && json.has("trimmed_runs") && json.has("throughput_mean");
}

/// The `metadata.json` beside it, which holds no results.
bool is_metadata(const Json& json) {
    return json.has("runner") && json.has("num_runs") && json.has("quantization") && json.has("workflow_run_id");
}

bool recognises(const Input& input) {
    const auto record = input.json.first().first();
    return record.has("benchmarkModel") || (record.has("actual") && record.has("metric")) || is_summary(input.json) ||
           is_metadata(input.json);
}

/// The record as the phone wrote it.
PhoneRecord from_phone(const Json& json) {
    const auto model = json["benchmarkModel"];
    const auto device = json["deviceInfo"];
    return {model["name"].text(),
            {{"backend", model["backend"].text()},
             {"dtype", model["quantization"].text()},
             {"device", device["device"].text()},
             {"os", device["os"].text()}},
            json["metric"].text(),
            json[json.has("actualValue") ? "actualValue" : "actual"].numbers(),
            json};
}

PhoneRecord from_flat(const Json& json) {
    return {json["name"].text(),
            {{"backend", json["backend"].text()},
             {"dtype", json["dtype"].text()},
             {"device", json["device"].text()},
             {"os", json["arch"].text()}},
            json["metric"].text(),
            json["actual"].numbers(),
            json};
}

/// The means, under the names that they have in the benchmark's records. The rest are statistics of them.
std::vector<PhoneRecord> from_summary(const Json& json) {
    std::vector<PhoneRecord> records;
    for (const auto& [key, metric] : {std::pair{"throughput_mean", "throughput(tokens/sec)"},
                                      {"prefill_throughput_mean", "prefill_encoder_throughput(tokens/sec)"},
                                      {"model_load_time_mean", "model_load_time(ms)"},
                                      {"total_inference_time_mean", "total_inference_time(ms)"},
                                      {"encoder_time_mean", "encoder_time(ms)"},
                                      {"generation_time_mean", "generation_time(ms)"},
                                      {"first_token_latency_mean", "first_token_latency(ms)"}}) {
        if (json.has(key)) {
            records.push_back({.model = json["model_name"].text(),
                               .metric = metric,
                               .values = json[key].numbers(),
                               .json = json,
                               .meaning = executorch_meaning(metric)});
        }
    }
    return records;
}

std::vector<Run> read(const Input& input) {
    if (is_metadata(input.json)) {
        return {};
    }
    if (is_summary(input.json)) {
        return phone_runs(from_summary(input.json));
    }
    // A job's log may lie beside its results, and is the only place that tells of a timeout.
    bool timed_out = false;
    for (const char* log : {"test_spec_output.txt", "Test_spec_output.txt", "instrument.log"}) {
        timed_out |= text::contains(input.neighbour(input.path.parent_path() / log).value_or(""), "Status: timeout");
    }
    std::vector<PhoneRecord> records;
    for (const auto& json : flatten_records(input.json)) {
        auto record = json.has("benchmarkModel") ? from_phone(json) : from_flat(json);
        if (record.model.empty() || record.metric.empty()) {
            throw bad_item("records", records.size(), "has no model or no metric");
        }
        record.meaning = executorch_meaning(record.metric);
        record.settings = fields_of(json["benchmarkModel"], {"name", "backend", "quantization"});
        record.details = without_figures(
            fields_of(json, {"benchmarkModel", "deviceInfo", "name", "backend", "dtype", "device", "arch", "metric",
                             "actual", "actualValue", "target", "targetValue", "status"}));
        const auto status = text::lower(json["status"].text());
        if (status.empty() && !json.has("actualValue") && !json.has("actual")) {
            throw bad_item("records", records.size(), "has no actualValue");
        }
        record.job_status = timed_out || is_job_timeout(status) ? Status::timeout : outcome_of(status);
        records.push_back(std::move(record));
    }
    return phone_runs(records);
}

} // namespace

Meaning executorch_meaning(std::string_view metric) {
    if (text::is_one_of(metric, {"avg_inference_latency(ms)", "trimmean_inference_latency(ms)", "generate_time(ms)",
                                 "total_inference_time(ms)"})) {
        return meanings::duration;
    }
    if (text::is_one_of(
            metric, {"model_load_time(ms)", "llm_model_load_time(ms)", "encoder_time(ms)", "generation_time(ms)"})) {
        return meanings::side_duration;
    }
    // It counts from the end of the prompt, which some runners stamp only after the first token.
    if (metric == "first_token_latency(ms)") {
        return {.sort = Sort::speed, .better = Better::lower, .range = Range::any};
    }
    if (text::is_one_of(metric, {"token_per_sec", "throughput(tokens/sec)"})) {
        return meanings::rate;
    }
    // It is 0 for a runner that counts no tokens in its prompt.
    if (metric == "prefill_encoder_throughput(tokens/sec)") {
        return meanings::side_rate;
    }
    if (text::is_one_of(metric, {"peak_inference_mem_usage(mb)", "peak_load_mem_usage(mb)", "ram_pss_usage(mb)"})) {
        return meanings::footprint;
    }
    return {};
}

bool is_job_timeout(std::string_view word) {
    return status_of(word) == Status::timeout || text::join(text::tokens(word), " ") == "status timeout";
}

extern const Reader executorch_reader{"executorch", recognises, read};

} // namespace regress::ingest
