#pragma once

#include "ingest/identity.h"

/// What ExecuTorch's three shapes of record have in common.
namespace regress::ingest {

struct PhoneRecord {
    std::string model;
    Labels dimensions;
    std::string metric;         ///< with its unit, such as `model_load_time(ms)`
    std::vector<double> values; ///< one for each trial
    Json json;                  ///< for the keys that are added at upload
    std::string unit;           ///< where the metric's name has none
    Status job_status = Status::ok;
    Labels settings; ///< these two as `add_settings` and `add_details` take them
    Labels details;
    Status status = Status::ok;     ///< of this figure alone
    std::optional<Unit> known_unit; ///< these two where the harness is a known one
    Meaning meaning;
    bool is_one_process = false; ///< the values are its iterations
};

/// Groups records into runs by workflow and commit. Every figure of a job that failed or timed out, or whose model
/// did not load, gets that status.
[[nodiscard]] std::vector<Run> phone_runs(const std::vector<PhoneRecord>& records);

/// The objects of a record, a list of records, or a list of such lists.
[[nodiscard]] std::vector<Json> flatten_records(const Json& document);

} // namespace regress::ingest
