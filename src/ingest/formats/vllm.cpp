#include "ingest/formats/vllm.h"

#include "ingest/formats/declared.h"

#include <algorithm>

namespace regress::ingest {
namespace {

/// SGLang's client descends from vLLM's, and its older releases have no rate of requests.
bool is_serving(const Json& file) {
    return file.has("request_throughput") || (file.has("output_throughput") && file.has("completed"));
}

bool recognises(const Input& input) {
    const auto file = input.json.first();
    return is_serving(file) || (file.has("avg_latency") && file.has("latencies")) ||
           (file.has("elapsed_time") && file.has("requests_per_second"));
}

/// The files of `latency` and `throughput` say nothing of what was run. vLLM's own suite names them after the test.
std::string name_of(const Input& input, const std::string& kind) {
    const auto stem = input.path.stem().string();
    return stem.starts_with(kind + "_") ? stem : kind;
}

void read_serving(const Json& file, Run& run) {
    Subject subject{file["model_id"] ? file["model_id"].text() : "serving"};
    copy_labels(subject.dimensions, file, {"request_rate", "max_concurrency"});
    auto settings = vllm_settings(file);
    settings.erase("model_id");
    add_settings(subject, settings, run.info);
    for (const auto& [name, value] : file.members()) {
        const bool is_rate = name.ends_with("_throughput") || name.ends_with("_goodput");
        if (value.number() && (is_rate || (name.ends_with("_ms") && !name.starts_with("std_")))) {
            subject.metric = name;
            subject.unit = parse_unit(is_rate ? (name.starts_with("request") ? "req/s" : "tokens/s") : "ms");
            subject.meaning = vllm_meaning(name);
            run.measurements.push_back(measured(subject, value.number()));
        }
    }
    if (const auto tokens = file["total_output_tokens"].number(), completed = file["completed"].number();
        tokens && completed > 0) {
        subject.metric = "output_tokens_per_request";
        subject.unit = {"tokens"};
        subject.meaning = meanings::work;
        run.measurements.push_back(measured(subject, *tokens / *completed));
    }
    if (const auto failed = failed_requests(file)) {
        subject.metric = "failed_requests";
        subject.unit = {"count"};
        subject.meaning = meanings::failures;
        run.measurements.push_back(measured(subject, failed));
    } else if (const auto completed = file["completed"].number()) {
        // SGLang does not say how many were sent, so only a fall in these shows that some failed.
        subject.metric = "completed_requests";
        subject.unit = {.name = "count", .better = Better::higher};
        subject.meaning = {.sort = Sort::count, .better = Better::higher, .range = Range::not_negative};
        run.measurements.push_back(measured(subject, completed));
    }
}

std::vector<Run> read(const Input& input) {
    Run run;
    // `--append-result` writes a line for each run.
    for (const auto& file : input.json.records()) {
        run.info.time = run.info.time ? run.info.time : time_of(file["date"]);
        if (is_serving(file)) {
            read_serving(file, run);
            continue;
        }
        Subject subject{name_of(input, file.has("avg_latency") ? "latency" : "throughput"), "time", {"s"}};
        add_settings(subject, vllm_settings(file), run.info);
        if (file.has("avg_latency")) {
            subject.meaning = meanings::duration;
            run.measurements.push_back(
                measured(subject, file["avg_latency"].number(), one_trial(file["latencies"].numbers())));
            continue;
        }
        for (const auto* metric : {"requests_per_second", "tokens_per_second"}) {
            subject.metric = metric;
            subject.unit = unit_in_name(metric).unit;
            subject.meaning = vllm_meaning(metric);
            run.measurements.push_back(measured(subject, file[metric].number()));
        }
    }
    return only(std::move(run));
}

} // namespace

Labels vllm_settings(const Json& summary) {
    auto settings =
        fields_of(summary, {"latencies", "percentiles", "input_lens", "output_lens", "ttfts", "itls", "start_times",
                            "queue_times", "generated_texts", "errors", "max_concurrent_requests",
                            "max_output_tokens_per_s", "rtfx", "rps_change_events"});
    std::erase_if(settings, [](const auto& entry) {
        return entry.first.starts_with("spec_decode_") || entry.first.starts_with("diffusion_") ||
               entry.first.starts_with("probe_") || entry.first.ends_with("_goodput");
    });
    settings = without_figures(std::move(settings));
    // Metadata is always text, and no result is, unless some other program has made text of them all.
    const bool is_all_text = std::ranges::any_of(std::array{"duration", "elapsed_time", "avg_latency"},
                                                 [&](const char* result) { return summary[result].is_string(); });
    for (const auto& [name, value] : summary.members()) {
        if (value.is_string() && !value.is_not_a_number() && !is_all_text) {
            settings[name] = value.text();
        }
    }
    return settings;
}

Meaning vllm_meaning(std::string_view metric) {
    if (metric.ends_with("_throughput") || metric.ends_with("_goodput") ||
        text::is_one_of(metric, {"requests_per_second", "tokens_per_second"})) {
        return meanings::rate;
    }
    if (metric == "latency") {
        return meanings::side_duration;
    }
    if (!metric.ends_with("_ms")) {
        return {};
    }
    // The rest are named as `p99_ttft_ms` is. The time between tokens is 0 where each answer has only one.
    const auto statistic = metric.substr(0, metric.find('_'));
    if (const auto percentile = statistic.starts_with('p') ? parse_plain_number(statistic.substr(1)) : std::nullopt) {
        return at_percentile(meanings::duration, *percentile);
    }
    if (text::is_one_of(statistic, {"std", "max"})) {
        return meanings::tail;
    }
    return text::is_one_of(statistic, {"mean", "median"}) ? meanings::side_duration : Meaning{};
}

std::optional<double> failed_requests(const Json& summary) {
    const auto sent = summary["num_prompts"].number();
    const auto completed = summary["completed"].number();
    // Older releases have no count of their own.
    const auto lost = sent && completed ? std::optional(std::max(0.0, *sent - *completed)) : std::nullopt;
    return std::max(lost, summary["failed"].number());
}

extern const Reader vllm_reader{"vllm", recognises, read};

} // namespace regress::ingest
