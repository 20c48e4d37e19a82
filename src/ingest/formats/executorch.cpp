#include "ingest/formats/phone_records.h"

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    const auto record = input.json.first().first();
    return record.has("benchmarkModel") || (record.has("actual") && record.has("metric"));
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

std::vector<Run> read(const Input& input) {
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
        record.settings = fields_of(json["benchmarkModel"], {"name", "backend", "quantization"});
        record.details = without_figures(
            fields_of(json, {"benchmarkModel", "deviceInfo", "name", "backend", "dtype", "device", "arch", "metric",
                             "actual", "actualValue", "target", "targetValue", "status"}));
        const auto status = text::lower(json["status"].text());
        if (status.empty() && !json.has("actualValue") && !json.has("actual")) {
            throw bad_item("records", records.size(), "has no actualValue");
        }
        if (timed_out || outcome_of(status) != Status::ok) {
            record.job_status = timed_out ? Status::timeout : status_of(status);
        }
        records.push_back(std::move(record));
    }
    return phone_runs(records);
}

} // namespace

extern const Reader executorch_reader{"executorch", recognises, read};

} // namespace regress::ingest
