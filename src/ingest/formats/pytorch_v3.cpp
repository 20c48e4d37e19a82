#include "ingest/formats/executorch.h"
#include "ingest/formats/inductor.h"
#include "ingest/formats/phone_records.h"
#include "ingest/formats/vllm.h"
#include "ingest/readings.h"
#include "model/runs.h"

#include <algorithm>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    const auto record = input.json.first().first();
    return record["benchmark"].is_object() && (record.has("metric") || record.has("model"));
}

/// The format fixes only where a metric's name and values are. Each writer has metrics of its own, and its own use for
/// the three `extra_info`.
enum class Writer { history, executorch, inductor, vllm, other };

Writer writer_of(const Json& json) {
    const auto extra = json["benchmark"]["extra_info"];
    if (extra.has("regress_run")) {
        return Writer::history;
    }
    const auto name = json["benchmark"]["name"].text();
    if (name == "TorchInductor") {
        return Writer::inductor;
    }
    if (name == "ExecuTorch") {
        return Writer::executorch;
    }
    // Many projects have copied vLLM's client, and give its records another name.
    const bool is_vllm = name == "vLLM benchmark" || json["metric"]["extra_info"].has("num_prompts");
    return is_vllm ? Writer::vllm : Writer::other;
}

bool is_from_phone(const Json& json) {
    const auto system = text::lower(json["runners"].first()["type"].text());
    return json["benchmark"]["extra_info"].has("app_type") || text::contains(system, "ios") ||
           text::contains(system, "android");
}

Labels dimensions_of(const Json& json) {
    const auto benchmark = json["benchmark"];
    Labels dimensions;
    copy_labels(dimensions, benchmark, {"mode", "dtype"});
    copy_labels(dimensions, benchmark["extra_info"], {"device", "arch", "is_dynamic", "batch_size", "quantization"});
    copy_labels(dimensions, json["model"], {"backend"});
    copy_labels(dimensions, json["metric"]["extra_info"], {"method"});
    dimensions[std::string(scope_prefix) + "suite"] = json["model"]["name"] ? benchmark["name"].text() : "";
    // A phone's name and system are stable. A cloud runner's name is not.
    if (is_from_phone(json)) {
        dimensions["device"] = json["runners"].first()["name"].text();
        dimensions["os"] = json["runners"].first()["type"].text();
    }
    return dimensions;
}

Labels settings_of(const Json& json, Writer writer) {
    const auto extra = json["benchmark"]["extra_info"];
    auto settings = fields_of(extra["args"]);
    settings.merge(fields_of(extra, {"args", "app_type", "workflow_run_id"}));
    settings.merge(fields_of(json["benchmark"], {"name", "extra_info"}));
    settings.merge(fields_of(json["model"]["extra_info"]));
    // vLLM puts its `--metadata` among the results beside the metric.
    if (writer == Writer::vllm) {
        settings.merge(vllm_settings(json["metric"]["extra_info"]));
    }
    for (const char* used : {"unit", "better", "better_guessed", "status", "benchmark_values"}) {
        settings.erase(used);
    }
    std::erase_if(settings, [](const auto& setting) {
        return looks_measured(setting.second) && !text::contains(setting.first, "rate");
    });
    return settings;
}

/// Whether all of a field's name is that of a statistic, as `min_ms` is and `max_tokens` is not.
bool names_a_statistic(std::string_view name) {
    return std::ranges::all_of(text::tokens(name), [](std::string_view word) {
        return text::whole_number(word.substr(word.starts_with('p') || word.starts_with('q') ? 1 : 0)) ||
               text::is_one_of(word, {"min",  "max",   "minimum", "maximum", "best", "worst",    "lower", "upper",
                                      "low",  "high",  "range",   "stdev",   "sd",   "dev",      "var",   "variance",
                                      "iqr",  "mad",   "cv",      "sem",     "ci",   "stderr",   "error", "sum",
                                      "runs", "count", "samples", "trimmed", "num",  "outliers", "value", "ns",
                                      "us",   "ms",    "s",       "kb",      "mb",   "gb"});
    });
}

/// What else stands beside a metric is a statistic of it, or a remark. A remark starts no series, but it does keep two
/// records of one run apart.
Labels remarks_beside(const Json& metric) {
    auto remarks = without_figures(
        fields_of(metric["extra_info"], {"unit", "better", "better_guessed", "status", "benchmark_values"}));
    std::erase_if(remarks, [](const auto& remark) { return names_a_statistic(remark.first); });
    return remarks;
}

Labels details_of(const Json& json, Writer writer) {
    auto details = fields_of(json["model"], {"name", "backend", "extra_info"});
    const auto runner = json["runners"].first();
    details.merge(Labels{{"gpu", runner["gpu_info"].text()}, {"gpus_used", runner["gpu_count"].text()}});
    // PyTorch's uploader names a runner after its kind of accelerator, and gives the model as its type.
    if (details["gpu"].empty() && text::is_one_of(runner["name"].text(), {"cuda", "rocm", "xpu", "hpu"})) {
        details["gpu"] = runner["type"].text();
    }
    std::ranges::copy_if(fields_of(runner["extra_info"]), std::inserter(details, details.end()), [](const auto& fact) {
        return is_environment(fact.first) || !condition_named(fact.first).empty();
    });
    if (writer == Writer::other) {
        details.merge(remarks_beside(json["metric"]));
    }
    return details;
}

/// A check's word, such as `pass`. Inductor puts it under `extra_info`, where the database has room for text.
std::string word_of(const Json& metric) {
    const auto values = metric[metric.has("benchmark_values") ? "benchmark_values" : "extra_info"];
    const auto words = (values.is_object() ? values["benchmark_values"] : values).records();
    if (words.empty() || !std::ranges::all_of(words, [](const Json& word) {
            return word.is_string() && !word.number() && !word.is_not_a_number();
        })) {
        return {};
    }
    const auto failed =
        std::ranges::find_if(words, [](const Json& word) { return outcome_of(word.text()) != Status::ok; });
    return (failed == words.end() ? words[0] : *failed).text();
}

Status job_status_of(const Json& json) {
    if (json["metric"]["name"].text() != "FAILURE_REPORT") {
        return Status::ok;
    }
    for (const auto& extra : {json["benchmark"]["extra_info"], json["metric"]["extra_info"]}) {
        for (const auto& member : extra.members()) {
            if (is_job_timeout(member.second.text())) {
                return Status::timeout;
            }
        }
    }
    return Status::failed;
}

/// Makes a record of a check's word: 1 if it passed.
void take_check(PhoneRecord& record, Writer writer) {
    const auto word = record.metric == "accuracy" ? word_of(record.json["metric"]) : "";
    if (word.empty()) {
        return;
    }
    // Suites that are built on Inductor's harness have its words too.
    record.status = inductor_status(word);
    if (record.status == Status::failed && writer != Writer::inductor) {
        record.status = outcome_of(word);
    }
    record.values = {1};
    record.known_unit = Unit{"count", 1, Better::higher};
    record.meaning = meanings::check;
}

void declare_executorch(PhoneRecord& record) {
    record.meaning = executorch_meaning(record.metric);
    // One run has models on several kinds of card. Its runner is named after the card, and its type is the driver.
    if (!is_from_phone(record.json)) {
        const auto runner = record.json["runners"].first();
        record.dimensions.try_emplace("device", runner["name"].text());
        record.details["driver"] = runner["type"].text();
    }
}

PhoneRecord record_of(const Json& json, Writer writer, const fs::path& file) {
    const auto metric = json["metric"];
    const auto extra = metric["extra_info"];
    const auto model = json["model"]["name"].text();
    PhoneRecord record{.model = model.empty() ? json["benchmark"]["name"].text() : model,
                       .metric = metric["name"].text(),
                       .values = metric["benchmark_values"].numbers(),
                       .json = json,
                       .unit = extra["unit"].text(),
                       .job_status = job_status_of(json)};
    if (record.values.empty()) {
        record.status = status_of(extra["status"].text());
    }
    if (writer == Writer::history) {
        record.dimensions = labels_of(json["model"]["extra_info"]);
        record.meaning = meaning_from(extra["declared_meaning"].text());
        return record;
    }
    record.dimensions = dimensions_of(json);
    record.settings = settings_of(json, writer);
    record.details = details_of(json, writer);
    if (writer == Writer::executorch) {
        declare_executorch(record);
    } else if (writer == Writer::inductor) {
        record.known_unit = inductor_unit(record.metric, json["benchmark"]["extra_info"]["device"].text());
        record.meaning = inductor_meaning(record.metric);
        record.settings["variant"] = inductor_variant(file);
    } else if (writer == Writer::vllm) {
        record.meaning = vllm_meaning(record.metric);
        record.is_one_process = record.metric == "latency";
    }
    take_check(record, writer);
    return record;
}

bool is_same_test(const PhoneRecord& left, const PhoneRecord& right) {
    return left.model == right.model && left.settings == right.settings;
}

/// Each of a serving test's records tells of the same requests, so they are counted with its first.
void add_failed_requests(std::vector<PhoneRecord>& records) {
    std::vector<PhoneRecord> all;
    std::string first_metric;
    for (auto& record : records) {
        const auto failed = failed_requests(record.json["metric"]["extra_info"]);
        const bool is_first =
            failed && (all.empty() || !is_same_test(all.back(), record) || record.metric == first_metric);
        all.push_back(std::move(record));
        if (is_first) {
            auto count = all.back();
            first_metric = std::exchange(count.metric, "failed_requests");
            count.values = {*failed};
            count.status = Status::ok;
            count.unit = "count";
            count.meaning = meanings::failures;
            all.push_back(std::move(count));
        }
    }
    records = std::move(all);
}

/// Inductor writes a record for each cell of a row, and an accuracy test's word before its counts.
void discount_counts(std::vector<PhoneRecord>& records) {
    const PhoneRecord* check = nullptr;
    for (auto& record : records) {
        if (record.metric == "accuracy" && !word_of(record.json["metric"]).empty()) {
            check = &record;
        } else if (record.metric == "speedup") {
            check = nullptr;
        } else if (check != nullptr && is_same_test(*check, record) && record.status == Status::ok) {
            record.status = status_of_counts(word_of(check->json["metric"]));
        }
    }
}

std::vector<Run> read(const Input& input) {
    std::vector<PhoneRecord> records;
    std::size_t nameless = 0;
    bool has_inductor = false;
    for (const auto& json : flatten_records(input.json)) {
        const auto name = json["metric"]["name"].text();
        const auto writer = writer_of(json);
        has_inductor |= writer == Writer::inductor;
        // Some of Inductor's columns hold only a label.
        const bool is_label = writer == Writer::inductor && inductor_meaning(name).sort == Sort::unstated &&
                              !word_of(json["metric"]).empty();
        if (name.empty()) {
            ++nameless;
        } else if (!is_label) {
            records.push_back(record_of(json, writer, input.path));
        }
    }
    if (has_inductor && is_inductor_breakdown(input)) {
        return {};
    }
    if (!records.empty() && std::ranges::none_of(records, [](const PhoneRecord& record) {
            return record.json["metric"].has("benchmark_values") || !record.values.empty() ||
                   record.job_status != Status::ok;
        })) {
        throw input_error("has no record with metric.benchmark_values");
    }
    if (nameless > 0) {
        input.warn("skipped " + text::count(nameless, "record") + " with no metric");
    }
    add_failed_requests(records);
    if (!has_inductor) {
        return phone_runs(records);
    }
    discount_counts(records);
    auto runs = phone_runs(records);
    const auto whole_job = inductor_job(input);
    for (auto& run : runs) {
        auto job = whole_job;
        absorb(run.info, job);
        add_eager_latency(run);
    }
    return runs;
}

} // namespace

extern const Reader pytorch_v3_reader{"pytorch-v3", recognises, read};

} // namespace regress::ingest
