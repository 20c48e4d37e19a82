#include "ingest/formats/declared.h"

#include <algorithm>

// The log of benchmark_model, of TensorFlow Lite or LiteRT: `STARTING!`, its parameters as `Name: [value]`, a line of
// statistics for the warm-up and one for the measurement, and a summary. A logger's or logcat's prefix may start a
// line.
namespace regress::ingest {
namespace {

constexpr std::string_view summary_mark = "nference timings in us:";

struct Known {
    std::string_view metric;
    std::string_view unit; ///< of the values that are kept
    Meaning meaning;
};

// The tool writes MB for 1024 KiB.
constexpr std::array results{Known{"time", "us", meanings::duration},
                             Known{"init_time", "us", meanings::side_duration},
                             Known{"first_inference_time", "us", meanings::side_duration},
                             Known{"init_memory", "MiB", meanings::footprint},
                             Known{"overall_memory", "MiB", meanings::footprint},
                             Known{"peak_memory", "MiB", meanings::footprint}};

struct Invocation {
    Subject benchmark{"model"};
    bool has_started = false;
    bool has_loaded = false;
    bool has_summary = false;
    bool has_failed = false;
    std::map<std::string_view, double> figures;
    std::optional<double> count;
    std::optional<double> spread;
};

bool recognises(const Input& input) {
    const auto has = [&](std::string_view mark) { return text::contains(input.text, mark); };
    return !input.json && (has("Inference timings in us:") || has("Average inference timings in us:") ||
                           (has("STARTING!") && (has("Graph: [") || has("Benchmarking failed."))) ||
                           (has("Model initialization:") && has("Inference (avg):")));
}

/// The number that follows a label.
std::optional<double> after(std::string_view line, std::string_view label) {
    const auto at = line.find(label);
    if (at == std::string_view::npos) {
        return std::nullopt;
    }
    const auto rest = text::trim(line.substr(at + label.size()));
    return parse_plain_number(rest.substr(0, rest.find_first_not_of("0123456789.e+-")));
}

/// The name of a parameter that makes another benchmark; empty for any other.
std::string_view setting_labelled(std::string_view label) {
    for (const auto& [own, name] : {std::pair{"Num threads", "num_threads"},
                                    {"#threads used for CPU inference", "num_threads"},
                                    {"Signature to run", "signature"},
                                    {"Input shapes", "input_shapes"},
                                    {"Allow fp16", "allow_fp16"},
                                    {"Enable op profiling", "op_profiling"},
                                    {"Use xnnpack", "use_xnnpack"},
                                    {"Use gpu", "use_gpu"},
                                    {"GPU backend", "gpu_backend"},
                                    {"Use NNAPI", "use_nnapi"},
                                    {"Use nnapi", "use_nnapi"},
                                    {"NNAPI accelerator name", "nnapi_accelerator"},
                                    {"Use Hexagon", "use_hexagon"},
                                    {"Use CoreML", "use_coreml"},
                                    {"External delegate path", "external_delegate"}}) {
        if (label == own) {
            return name;
        }
    }
    return {};
}

bool sets_effort(std::string_view label) {
    return text::is_one_of(label, {"Log parameter values verbosely", "Num runs", "Min num runs", "Warmup runs",
                                   "Min warmup runs", "Min runs duration (seconds)", "Max runs duration (seconds)",
                                   "Min warmup runs duration (seconds)", "Output prefix"});
}

void name_model(Subject& benchmark, std::string_view written) {
    if (const auto path = split_path(written); !path.stem.empty()) {
        benchmark.benchmark = path.stem;
        benchmark.details["model_dir"] = path.folder;
    }
}

void read_parameter(std::string_view line, Subject& benchmark, Declarations& declared) {
    const auto open = line.rfind(": [");
    if (open == std::string_view::npos || !line.ends_with(']')) {
        return;
    }
    const auto value = line.substr(open + 3, line.size() - open - 4);
    const auto start = line.substr(0, open);
    const auto prefix_end = start.find_last_of(":]");
    const auto label = text::trim(prefix_end == std::string_view::npos ? start : start.substr(prefix_end + 1));
    if (label == "Graph") {
        name_model(benchmark, value);
        declared.add(label, Role::name, "the model");
    } else if (const auto setting = setting_labelled(label); !setting.empty()) {
        benchmark.scope[std::string(setting)] = split_path(value).file;
        declared.add(label, Role::parameter, "how the model is run");
    } else if (sets_effort(label)) {
        declared.add(label, Role::remark, "does not change the speed");
    } else {
        benchmark.details[std::string(label)] = value;
        declared.add(label, Role::parameter, "where a model runs with several values");
    }
}

void read_figures(std::string_view line, Invocation& invocation) {
    constexpr double microseconds_in_ms = 1000;
    const auto take = [&](std::string_view metric, std::string_view label, double factor = 1) {
        if (const auto value = after(line, label)) {
            invocation.figures.try_emplace(metric, *value * factor);
        }
    };
    if (text::contains(line, summary_mark)) {
        invocation.has_summary = true;
        for (const auto* label : {"Inference (avg):", "Inference:", "no stats:"}) {
            take("time", label);
        }
        take("init_time", "Init:");
        take("first_inference_time", "First inference:");
    } else if (text::contains(line, "count=") && text::contains(line, " curr=")) {
        invocation.count = after(line, "count=");
        invocation.spread = after(line, " std=");
    } else if (text::contains(line, "emory footprint")) {
        take("init_memory", "init=");
        take("overall_memory", "overall=");
        take("peak_memory", "via periodic monitoring:");
    } else {
        // LiteRT's own summary has a line for each figure.
        take("time", "Inference (avg):", microseconds_in_ms);
        take("init_time", "Model initialization:", microseconds_in_ms);
        take("first_inference_time", "Warmup (first):", microseconds_in_ms);
        take("init_memory", "Init footprint:");
        take("overall_memory", "Overall footprint:");
        take("peak_memory", "Peak memory:");
    }
}

void finish(const Invocation& invocation, Run& run) {
    const bool has_time = invocation.figures.contains("time");
    if (!invocation.has_started && !invocation.has_failed && !has_time) {
        return;
    }
    const bool has_failed = invocation.has_failed || !has_time;
    for (const auto& known : results) {
        const auto figure = invocation.figures.find(known.metric);
        const bool is_time = known.metric == "time";
        auto subject =
            figure_of(invocation.benchmark, std::string(known.metric), parse_unit(known.unit), known.meaning);
        if (has_failed && is_time) {
            run.measurements.push_back(unmeasured(std::move(subject), Status::failed));
        } else if (!has_failed && figure != invocation.figures.end()) {
            const auto centre = is_time && invocation.count ? std::optional(figure->second) : std::nullopt;
            run.measurements.push_back(
                measured(std::move(subject), figure->second, one_summary(centre, invocation.spread, invocation.count)));
        }
    }
}

std::vector<Run> read(const Input& input) {
    constexpr std::string_view loading = "Loading model from:";
    Run run;
    Declarations declared;
    Invocation invocation;
    for (const auto whole : text::split(input.text, '\n')) {
        const auto line = text::trim(whole);
        if (line.ends_with("STARTING!")) {
            finish(std::exchange(invocation, {.has_started = true}), run);
        } else if (invocation.has_summary && text::contains(line, summary_mark)) {
            // Only the summaries are left of a log that went through grep. The Android app prints one twice.
            if (!invocation.has_started) {
                finish(std::exchange(invocation, {}), run);
            }
        } else if (const auto at = line.find(loading); at != std::string_view::npos) {
            name_model(invocation.benchmark, text::trim(line.substr(at + loading.size())));
        }
        invocation.has_failed |= line.ends_with("Benchmarking failed.");
        invocation.has_loaded |= text::contains(line, "Loaded model") || text::contains(line, "Initialized session");
        if (!invocation.has_loaded) {
            read_parameter(line, invocation.benchmark, declared);
        }
        read_figures(line, invocation);
    }
    finish(invocation, run);
    declared.add("Inference (avg), Init, First inference", Role::result, "a duration");
    declared.add("Memory footprint", Role::result, "the memory in use");
    declared.add("Warmup (avg), count, std", Role::remark, "weighs the time");
    declared.add("Benchmarking failed", Role::status, "a failure, as is a start with no summary");
    run.fields = declared.fields();
    return only(std::move(run));
}

} // namespace

extern const Reader tflite_reader{"tflite", recognises, read, true};

} // namespace regress::ingest
