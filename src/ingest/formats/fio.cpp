#include "ingest/identity.h"

#include <algorithm>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return input.json.has("fio version") && input.json["jobs"].is_array();
}

/// The clones of a job, which `numjobs` makes, run at once: their rates add up.
struct Totals {
    double bytes = 0;
    double operations = 0;
    double count = 0;
    double waited = 0; ///< the latencies of all operations together
    double tail = 0;   ///< the worst clone's 99th percentile
    bool has_failed = false;
};

bool goes(std::string_view pattern, std::string_view direction) {
    return text::contains(pattern, direction) || (pattern.ends_with("rw") && direction != "trim");
}

std::vector<Run> read(const Input& input) {
    Run run{{.time = time_of(input.json["timestamp"])}};
    std::map<std::tuple<std::string, Labels, Labels, std::string>, Totals> all;
    for (const auto& job : input.json["jobs"].items()) {
        // These say for how long a job runs and how it reports.
        const auto options_of = [](const Json& options) {
            return fields_of(
                options, {"name", "runtime", "time_based", "ramp_time", "group_reporting", "stonewall", "randseed"});
        };
        auto options = options_of(job["job options"]);
        options.merge(options_of(input.json["global options"]));
        Subject subject;
        add_settings(subject, options, run.info);
        const auto& settings = subject.scope;
        const bool has_failed = job["error"].number().value_or(0) != 0;
        for (const std::string direction : {"read", "write", "trim"}) {
            const auto figures = job[direction];
            const auto figure = [&](const char* pointer) { return figures.at(pointer).number().value_or(0); };
            if (figure("/total_ios") > 0 ||
                (has_failed && goes(settings.contains("rw") ? settings.at("rw") : "read", direction))) {
                auto& totals = all[{job["jobname"].text(), settings, subject.details, direction}];
                totals.bytes += figures.has("bw_bytes") ? figure("/bw_bytes") : 1024 * figure("/bw");
                totals.operations += figure("/iops");
                totals.count += figure("/total_ios");
                totals.waited += figure("/total_ios") * figure("/lat_ns/mean");
                totals.tail = std::max(totals.tail, figure("/clat_ns/percentile/99.000000"));
                totals.has_failed |= has_failed;
            }
        }
    }
    for (const auto& [job, totals] : all) {
        const auto& [name, settings, details, direction] = job;
        const double latency = totals.waited / std::max(1.0, totals.count);
        for (const auto& [metric, unit, meaning, value] :
             {std::tuple{"_bandwidth", "B/s", meanings::side_rate, totals.bytes},
              {"_iops", "ops/s", meanings::rate, totals.operations},
              {"_latency", "ns", meanings::side_duration, latency},
              {"_p99_latency", "ns", meanings::tail, totals.tail}}) {
            if (value > 0 || totals.has_failed) {
                run.measurements.push_back(
                    measured({name, direction + metric, parse_unit(unit), {}, settings, details, meaning},
                             totals.has_failed ? std::nullopt : std::optional(value)));
            }
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader fio_reader{"fio", recognises, read};

} // namespace regress::ingest
