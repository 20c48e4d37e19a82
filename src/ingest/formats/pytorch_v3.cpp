#include "ingest/formats/inductor.h"
#include "ingest/formats/phone_records.h"
#include "ingest/formats/vllm.h"
#include "ingest/readings.h"

#include <algorithm>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    const auto record = input.json.first().first();
    return record["benchmark"].is_object() && (record.has("metric") || record.has("model"));
}

Labels dimensions_of(const Json& json) {
    const auto benchmark = json["benchmark"];
    const auto extra = benchmark["extra_info"];
    Labels dimensions;
    if (extra.has("regress_run")) { // written by `history export`, which keeps the dimensions as they were
        for (const auto& [name, value] : json["model"]["extra_info"].members()) {
            dimensions[name] = value.text();
        }
        return dimensions;
    }
    copy_labels(dimensions, benchmark, {"mode", "dtype"});
    copy_labels(dimensions, extra, {"device", "arch", "is_dynamic", "batch_size", "quantization"});
    copy_labels(dimensions, json["model"], {"backend"});
    copy_labels(dimensions, json["metric"]["extra_info"], {"method"});
    dimensions[std::string(scope_prefix) + "suite"] = json["model"]["name"] ? benchmark["name"].text() : "";
    // A phone's name and system are stable. A cloud runner's name is not.
    const auto runner = json["runners"].first();
    const auto system = text::lower(runner["type"].text());
    if (extra.has("app_type") || text::contains(system, "ios") || text::contains(system, "android")) {
        dimensions["device"] = runner["name"].text();
        dimensions["os"] = runner["type"].text();
    }
    return dimensions;
}

bool is_from_inductor(const Json& json) {
    return json["benchmark"]["name"].text() == "TorchInductor";
}

/// All else that a record says. vLLM puts its `--metadata` among the results in the metric's `extra_info`.
void describe(PhoneRecord& record, const fs::path& file) {
    const auto& json = record.json;
    const auto extra = json["benchmark"]["extra_info"];
    if (extra.has("regress_run")) {
        return;
    }
    record.settings = fields_of(extra["args"]);
    record.settings.merge(fields_of(extra, {"args", "app_type"}));
    record.settings.merge(fields_of(json["benchmark"], {"name", "extra_info"}));
    record.settings.merge(fields_of(json["model"]["extra_info"]));
    record.settings.merge(vllm_settings(json["metric"]["extra_info"]));
    for (const char* used : {"unit", "better", "better_guessed", "status", "benchmark_values"}) {
        record.settings.erase(used);
    }
    std::erase_if(record.settings, [](const auto& setting) {
        return looks_measured(setting.second) && !text::contains(setting.first, "rate");
    });
    record.details = fields_of(json["model"], {"name", "backend", "extra_info"});
    const auto runner = json["runners"].first();
    record.details.merge(Labels{{"gpu", runner["gpu_info"].text()}, {"gpus_used", runner["gpu_count"].text()}});
    std::ranges::copy_if(
        fields_of(runner["extra_info"]), std::inserter(record.details, record.details.end()),
        [](const auto& fact) { return is_environment(fact.first) || !condition_named(fact.first).empty(); });
    if (is_from_inductor(json)) {
        record.known_unit = inductor_unit(record.metric, extra["device"].text());
        record.settings["variant"] = inductor_variant(file);
    }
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
            if (member.first != "benchmark_config" && status_of(member.second.text()) == Status::timeout) {
                return Status::timeout;
            }
        }
    }
    return Status::failed;
}

std::vector<Run> read(const Input& input) {
    std::vector<PhoneRecord> records;
    const auto all = flatten_records(input.json);
    std::size_t nameless = 0;
    std::string first_metric;
    for (const auto& json : all) {
        const auto metric = json["metric"];
        const auto name = metric["name"].text();
        // Inductor makes a record of each column, and some hold only a label.
        const bool is_label = is_from_inductor(json) && name != "accuracy" && inductor_unit(name, "").name == "count" &&
                              !word_of(metric).empty();
        nameless += name.empty() ? 1U : 0U;
        if (name.empty() || is_label) {
            continue;
        }
        const auto model = json["model"]["name"].text();
        records.push_back({model.empty() ? json["benchmark"]["name"].text() : model, dimensions_of(json), name,
                           metric["benchmark_values"].numbers(), json, metric["extra_info"]["unit"].text(),
                           job_status_of(json)});
        auto& record = records.back();
        describe(record, input.path);
        record.word = record.metric == "accuracy" ? word_of(metric) : "";
        if (const auto failed = failed_requests(metric["extra_info"])) {
            // Each of a test's records tells of the same requests.
            const auto is_same_test = [&](const PhoneRecord& other) {
                return other.model == record.model && other.settings == record.settings;
            };
            if (records.size() == 1 || !is_same_test(records.rbegin()[1]) || record.metric == first_metric) {
                first_metric = record.metric;
                auto count = record;
                count.metric = "failed_requests";
                count.values = {*failed};
                count.unit = "count";
                records.push_back(std::move(count));
            }
        }
    }
    if (!records.empty() && std::ranges::none_of(records, [](const PhoneRecord& record) {
            return record.json["metric"].has("benchmark_values") || !record.word.empty() ||
                   record.job_status != Status::ok;
        })) {
        throw input_error("has no record with metric.benchmark_values");
    }
    if (nameless > 0) {
        input.warn("skipped " + text::count(nameless, "record") + " with no metric");
    }
    auto runs = phone_runs(records);
    if (std::ranges::any_of(all, is_from_inductor)) {
        std::ranges::for_each(runs, add_eager_latency);
    }
    return runs;
}

} // namespace

extern const Reader pytorch_v3_reader{"pytorch-v3", recognises, read};

} // namespace regress::ingest
