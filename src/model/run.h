#pragma once

#include "model/field.h"
#include "model/key.h"
#include "model/questions.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace regress {

/// The numbers are stored in history databases.
enum class Status : std::uint8_t { ok = 0, failed = 1, timeout = 2, skipped = 3 };

/// What reading found wrong with a result. It is not stored.
enum class Flaw : std::uint8_t {
    none,
    impossible,      ///< a duration or a rate at or below 0
    not_sampled,     ///< a 0 that stands for no figure
    requests_failed, ///< too many of them for the speed to count
    idle,            ///< the rate beside it is 0
    inaccurate,      ///< the model failed its accuracy check
    invalid,         ///< the harness itself rejects the run
    unreadable,      ///< it stands for a broken file
    unnumbered,      ///< its rows were taken for repeats, though nothing says that they are
    some_failed,     ///< some of its repeats, which are left out
    most_failed,
    pooled ///< its rows can hardly be repeats, but nothing tells them apart
};

/// One process, fork or device. All figures are in the measurement's unit.
struct Trial {
    std::vector<double> iterations; ///< empty for a summary
    double centre = 0;              ///< the steady state's median, or the harness's nearest figure
    double spread = 0;              ///< the standard deviation of an iteration; 0 if unknown
    double wander = 0;              ///< how far the trial's level moved while it ran
    std::uint32_t count = 1;        ///< iterations in the steady state
    std::uint32_t warmup = 0;
    double kept_mean = 0; ///< of the steady state, once its iterations have been dropped or thinned; else 0
    std::shared_ptr<const Answers> answers; ///< behind a score, where they were logged; not stored
};

struct Measurement {
    Key key = nullptr;
    double value = 0;          ///< the harness's own headline figure; over repeats, their median
    std::vector<Trial> trials; ///< empty when `value` is all that is known, which counts as one trial
    Status status = Status::ok;
    Flaw flaw = Flaw::none;
    std::uint32_t details = 0; ///< while files are read, what else may tell it from a namesake
};

[[nodiscard]] inline bool has_failed(const Measurement& measurement) {
    return measurement.status == Status::failed || measurement.status == Status::timeout;
}

/// Another repository that went into a run.
struct Source {
    std::string repository; ///< such as `pytorch/pytorch`; may be empty
    std::string commit;
    bool operator==(const Source&) const = default;
};

/// Where a run came from and what it ran.
struct RunInfo {
    std::string source; ///< the file or folder
    std::string format;
    std::string id; ///< what all files of the run share, such as `gh8812`; may be empty
    std::string commit;
    std::string branch;
    std::string version;
    std::optional<double> time; ///< seconds since 1970, or a table's plain number
    std::map<std::string, Source> sources;
    Labels environment;
    std::string identity; ///< what every clone of a history knows it by; empty unless it was stored or exported
    bool operator==(const RunInfo&) const = default;
};

struct Run {
    RunInfo info;
    std::vector<Measurement> measurements;
    std::vector<Field> fields; ///< of a table, with its first run; not stored
};

} // namespace regress
