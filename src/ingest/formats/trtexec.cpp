#include "ingest/formats/declared.h"
#include "ingest/readings.h"
#include "stats/robust.h"

#include <algorithm>

// trtexec prints its command between `&&&& RUNNING` and `&&&& PASSED` or `FAILED`, and a summary before the end. Since
// TensorRT 8 a line has all statistics of one duration; before, each had a line under a heading.
namespace regress::ingest {
namespace {

constexpr std::string_view latency = "latency";
constexpr std::string_view compute_time = "gpu_compute_time";

struct Statistic {
    std::string_view metric;
    std::string percentile; ///< empty for the mean
    double milliseconds = 0;
};

struct Invocation {
    std::string command;
    std::string device;
    bool has_started = false;
    std::optional<bool> has_passed;
    std::optional<double> throughput;
    std::vector<Statistic> statistics;
    std::string_view heading; ///< the metric of an older summary's next lines
};

bool is_banner(std::string_view line) {
    return text::contains(line, "&&&& ") && text::contains(line, " TensorRT.trtexec");
}

bool recognises(const Input& input) {
    return !input.json && (is_banner(input.text) || (text::contains(input.text, "=== Performance summary ===") &&
                                                     text::contains(input.text, " qps")));
}

/// Flags that say where the output goes, how long to measure, or on which of the cards.
bool leaves_speed_alone(std::string_view flag) {
    return flag.starts_with("export") || flag.starts_with("dump") || flag.starts_with("save") ||
           text::is_one_of(flag, {"verbose", "iterations", "duration", "warmUp", "avgRuns", "percentile", "device",
                                  "timingCacheFile", "tempdir", "separateProfileRun", "profilingVerbosity"});
}

Subject benchmark_of(const Invocation& invocation, Declarations& declared) {
    Subject subject{.benchmark = "trtexec", .dimensions = {{"device", invocation.device}}};
    // The command is joined without quotes, so a path may hold spaces.
    const auto arguments = text::replace_all(invocation.command, " --", "\n");
    const auto flags = text::split(arguments, '\n');
    for (const auto argument : std::span(flags).subspan(flags.empty() ? 0 : 1)) {
        const auto equals = argument.find('=');
        const std::string flag(text::trim(argument.substr(0, equals)));
        const auto value = equals == std::string_view::npos ? "true" : text::trim(argument.substr(equals + 1));
        if (text::is_one_of(flag, {"onnx", "loadEngine", "deploy", "uff"})) {
            const auto path = split_path(value);
            subject.benchmark = path.stem;
            // Exporters give every model's file the same name.
            subject.details["model_dir"] = path.folder;
            declared.add("--" + flag, Role::name, "the model");
        } else if (leaves_speed_alone(flag)) {
            declared.add("--" + flag, Role::remark, "does not change the speed");
        } else {
            auto& values = subject.scope[flag];
            values += (values.empty() ? "" : ",") + split_path(value).file;
            declared.add("--" + flag, Role::parameter, "a flag");
        }
    }
    return subject;
}

void finish(const Invocation& invocation, Run& run, Declarations& declared) {
    const bool has_figures = invocation.throughput || !invocation.statistics.empty();
    // One that only builds an engine passes with no figures. One that crashes prints no verdict.
    const bool has_failed = invocation.has_passed ? !*invocation.has_passed : invocation.has_started && !has_figures;
    if (!has_failed && !has_figures) {
        return;
    }
    const auto benchmark = benchmark_of(invocation, declared);
    const auto add = [&](Subject subject, std::optional<double> value) {
        run.measurements.push_back(measured(std::move(subject), has_failed ? std::nullopt : value));
    };
    if (invocation.throughput || has_failed) {
        add(figure_of(benchmark, "throughput", parse_unit("queries/s"), meanings::rate), invocation.throughput);
    }
    for (const auto& [metric, percentile, value] : invocation.statistics) {
        add(statistic_of(benchmark, std::string(metric), parse_unit("ms"), meanings::duration, percentile), value);
    }
}

/// The number that a text such as `1.5 ms` starts with.
double figure_in(std::string_view words, std::size_t line) {
    words = text::trim(words);
    const auto space = words.find(' ');
    const auto value = parse_plain_number(words.substr(0, space));
    if (!value || space == std::string_view::npos) {
        throw input_error("line " + std::to_string(line) + ": '" + text::shorten(words, 40) +
                              "' is not a number and its unit",
                          "The log may have been cut off.");
    }
    return *value;
}

/// `min = 1 ms, max = 3 ms, mean = 2 ms, median = 2 ms, percentile(99%) = 3 ms`.
void read_statistics(std::string_view metric, std::string_view list, std::size_t line, Invocation& invocation) {
    constexpr std::string_view percentile = "percentile(";
    for (const auto item : text::split(list, ',')) {
        const auto equals = std::min(item.find('='), item.size());
        const auto name = text::trim(item.substr(0, equals));
        const double value = figure_in(item.substr(std::min(equals + 1, item.size())), line);
        if (name == "mean" || name == "median") {
            invocation.statistics.push_back({metric, name == "mean" ? "" : "50", value});
        } else if (name.starts_with(percentile) && name != "percentile(50%)") {
            invocation.statistics.push_back(
                {metric, std::string(name.substr(percentile.size(), name.find('%') - percentile.size())), value});
        }
    }
}

/// `mean: 2 ms (end to end 3 ms)`, or `percentile: 3 ms at 99% (...)`.
void read_older_statistic(std::string_view name, std::string_view rest, std::size_t line, Invocation& invocation) {
    constexpr std::string_view at = " at ";
    if (name == "mean" || name == "median") {
        invocation.statistics.push_back({invocation.heading, name == "mean" ? "" : "50", figure_in(rest, line)});
    } else if (const auto place = rest.find(at); name == "percentile" && place != std::string_view::npos) {
        const auto level = rest.substr(place + at.size());
        invocation.statistics.push_back(
            {invocation.heading, std::string(level.substr(0, level.find('%'))), figure_in(rest, line)});
    }
}

void read_message(std::string_view message, std::size_t line, Invocation& invocation, RunInfo& run) {
    const auto colon = std::min(message.find(':'), message.size());
    const auto name = message.substr(0, colon);
    const auto rest = text::trim(message.substr(std::min(colon + 1, message.size())));
    if (name == "Selected Device") {
        invocation.device = rest;
    } else if (name == "Selected Device UUID") {
        add_reading(run, "gpu_uuid", rest);
    } else if (name == "TensorRT version") {
        run.environment["tensorrt_version"] = rest;
    } else if ((name == "Throughput" || name == "throughput") && !rest.starts_with("the ")) {
        // A verbose log goes on to explain each name in words.
        invocation.throughput = figure_in(rest, line);
    } else if ((name == "Latency" || name == "GPU Compute Time") && rest.starts_with("min")) {
        read_statistics(name == "Latency" ? latency : compute_time, rest, line, invocation);
    } else if (text::is_one_of(message, {"Host Latency", "Host latency"})) {
        invocation.heading = latency;
    } else if (message == "GPU Compute") {
        invocation.heading = compute_time;
    } else if (message == "Enqueue Time") {
        invocation.heading = {};
    } else if (!invocation.heading.empty()) {
        read_older_statistic(name, rest, line, invocation);
    }
}

/// Without `[01/02/2025-03:04:05] [I] `.
std::string_view message_of(std::string_view line) {
    constexpr std::string_view info = "[I] ";
    const auto at = line.find(info);
    return text::trim(at == std::string_view::npos ? line : line.substr(at + info.size()));
}

std::vector<Run> read_log(const Input& input) {
    Run run;
    Declarations declared;
    Invocation invocation;
    std::size_t number = 0;
    const auto log = with_plain_spaces(input.text);
    for (const auto line : text::split(log, '\n')) {
        ++number;
        if (!is_banner(line)) {
            read_message(message_of(line), number, invocation, run.info);
            continue;
        }
        const bool starts = text::contains(line, "&&&& RUNNING");
        if (starts) {
            finish(std::exchange(invocation, {.has_started = true}), run, declared);
        }
        if (invocation.command.empty()) {
            invocation.command = line.substr(std::min(line.find(" # "), line.size()));
        }
        if (!starts) {
            invocation.has_passed = text::contains(line, "&&&& PASSED");
            finish(std::exchange(invocation, {}), run, declared);
        }
    }
    finish(invocation, run, declared);
    if (run.measurements.empty()) {
        return {};
    }
    declared.add("Throughput", Role::result, "a rate");
    declared.add("Latency, GPU Compute Time", Role::result, "a duration: its mean, median and percentiles");
    declared.add("Enqueue Time, H2D Latency, D2H Latency", Role::remark, "shows in the latency or the throughput");
    declared.add("Selected Device", Role::parameter, "the card's model");
    declared.add("&&&&", Role::status, "a failure, unless it passed");
    run.fields = declared.fields();
    return only(std::move(run));
}

bool recognises_times(const Input& input) {
    const auto query = input.json.first().first();
    return query.has("startComputeMs") && query.has("latencyMs");
}

/// `--exportTimes` writes each query after the warm-up, and does not name the model.
void add_times(const Json& list, const Subject& benchmark, Run& run) {
    const auto queries = list.records();
    for (const auto& [field, metric] : {std::pair{"latencyMs", latency}, {"computeMs", compute_time}}) {
        std::vector<double> times;
        for (const auto& query : queries) {
            const auto time = query[field].number();
            if (!time) {
                throw bad_item("queries", times.size(), std::string("has no ") + field);
            }
            times.push_back(*time);
        }
        if (!times.empty()) {
            const double mean = stats::mean(times);
            run.measurements.push_back(
                measured(figure_of(benchmark, std::string(metric), parse_unit("ms"), meanings::duration), mean,
                         one_trial(std::move(times))));
        }
    }
}

std::vector<Run> read_times(const Input& input) {
    const Subject benchmark{
        .benchmark = "trtexec",
        .details = {{"folder", input.path.parent_path().filename().string()}, {"file", input.path.stem().string()}}};
    Run run;
    Occurrences occurrences;
    // People join the files of a sweep into one.
    for (const auto& list : input.json.first().is_array() ? input.json.items() : std::vector{input.json}) {
        add_times(list, occurrences.next(benchmark), run);
    }
    return only(std::move(run));
}

} // namespace

extern const Reader trtexec_reader{"trtexec", recognises, read_log, true};
extern const Reader trtexec_times_reader{"trtexec-times", recognises_times, read_times};

} // namespace regress::ingest
