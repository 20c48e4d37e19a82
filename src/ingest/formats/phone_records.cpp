#include "ingest/formats/phone_records.h"

#include "ingest/formats/history_export.h"
#include "support/quantile.h"

#include <algorithm>

namespace regress::ingest {
namespace {

using Job = std::tuple<std::string, Labels, std::string, std::string>;

Job job_of(const PhoneRecord& record) {
    auto dimensions = record.dimensions;
    std::erase_if(dimensions,
                  [](const auto& entry) { return entry.first == "method" || entry.first == "scope:suite"; });
    return {record.model, dimensions, record.json["workflow_id"].text() + record.json["head_sha"].text(),
            record.json["job_id"].text()};
}

Status status_of_job(const PhoneRecord& record) {
    const bool unloaded =
        record.metric == "load_status" && std::ranges::any_of(record.values, [](double value) { return value != 0; });
    if (record.job_status == Status::ok && (unloaded || record.metric == "FAILURE_REPORT")) {
        return Status::failed;
    }
    return record.job_status;
}

RunInfo info_of(const Json& record) {
    RunInfo info{.commit = record["head_sha"].text(),
                 .branch = record["head_branch"].text(),
                 .time = time_of(record["timestamp"])};
    // The uploader adds those keys. Until then, ExecuTorch has its own.
    const auto extra = record["benchmark"]["extra_info"];
    if (info.commit.empty()) {
        info.commit = extra["git_sha"].text();
    }
    for (const auto& workflow : {record["workflow_id"].text(), extra["workflow_run_id"].text()}) {
        if (info.id.empty() && !workflow.empty() && workflow != "0") {
            info.id = "gh" + workflow;
        }
    }
    for (const auto& [name, dependency] : record["dependencies"].members()) {
        if (const auto commit = dependency["sha"].text(); !commit.empty()) {
            info.sources[name] = {dependency["repo"].text(), commit};
        } else if (dependency["version"]) {
            info.environment[name] = dependency["version"].text();
        }
    }
    return info;
}

Subject subject_of(const PhoneRecord& record, RunInfo& run) {
    auto named = unit_in_name(record.metric);
    if (!record.unit.empty()) {
        named.unit = parse_unit(record.unit, record.metric);
    }
    const auto better = record.json["metric"]["extra_info"]["better"].text();
    if (!better.empty()) {
        named.unit = {record.unit, 1, better == "higher" ? Better::higher : Better::lower,
                      record.json["metric"]["extra_info"]["better_guessed"].text() == "true"};
    }
    Subject subject{record.model, better.empty() ? named.name : record.metric, record.known_unit.value_or(named.unit),
                    record.dimensions};
    subject.meaning = record.meaning;
    add_settings(subject, record.settings, run);
    add_details(subject, record.details, run);
    return subject;
}

Measurement measurement_of(const PhoneRecord& record, Subject subject, Status job_status) {
    if (const auto status = job_status == Status::ok ? record.status : job_status; status != Status::ok) {
        return unmeasured(std::move(subject), status);
    }
    if (record.values.empty()) {
        return unmeasured(std::move(subject), Status::failed);
    }
    std::vector<Trial> trials;
    if (record.values.size() > 1) {
        trials = record.is_one_process ? one_trial(record.values) : trial_each(record.values);
    }
    return measured(std::move(subject), median(record.values), std::move(trials));
}

} // namespace

std::vector<Json> flatten_records(const Json& document) {
    if (!document.is_array()) {
        return {document};
    }
    std::vector<Json> records;
    for (const auto& item : document.items()) {
        const auto inner = item.is_array() ? item.items() : std::vector{item};
        records.insert(records.end(), inner.begin(), inner.end());
    }
    return records;
}

std::vector<Run> phone_runs(const std::vector<PhoneRecord>& records) {
    std::map<Job, Status> statuses;
    std::map<Job, int> figures;
    const auto is_figure = [](const PhoneRecord& record) {
        return record.metric != "load_status" && record.metric != "FAILURE_REPORT";
    };
    for (const auto& record : records) {
        if (const auto status = status_of_job(record); status != Status::ok) {
            statuses[job_of(record)] = status;
        }
        figures[job_of(record)] += is_figure(record) ? 1 : 0;
    }
    std::vector<Run> runs;
    std::map<std::string, std::size_t> places;
    for (const auto& record : records) {
        auto info = info_of(record.json);
        const auto name =
            info.id + "/" + info.commit + "/" + record.json["benchmark"]["extra_info"]["regress_run"].text();
        const auto [place, fresh] = places.try_emplace(name, runs.size());
        if (fresh) {
            runs.push_back({std::move(info)});
        }
        if (const auto details = record.json["benchmark"]["extra_info"]["regress_details"]) {
            read_run_details(details.text(), runs[place->second].info);
        }
        auto& measurements = runs[place->second].measurements;
        auto subject = subject_of(record, runs[place->second].info);
        const auto job = job_of(record);
        const auto status = statuses.contains(job) ? statuses[job] : Status::ok;
        if (is_figure(record)) {
            measurements.push_back(measurement_of(record, std::move(subject), status));
        } else if (status != Status::ok && figures[job] == 0) {
            measurements.push_back(unmeasured({record.model, "job", {}, record.dimensions}, status));
        }
    }
    return runs;
}

} // namespace regress::ingest
