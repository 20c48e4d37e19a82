#include "ingest/formats/ncu.h"

#include "ingest/formats/declared.h"
#include "ingest/grid.h"
#include "ingest/readings.h"

#include <algorithm>

// A kernel is a benchmark, and a figure is the mean over its launches. These may work on different inputs, so a median
// would overlook the few large ones, and their spread is no noise.
namespace regress::ingest {
namespace {

struct Known {
    std::string_view counter;
    std::string_view metric;
    std::string_view unit;
    Meaning meaning;
};

constexpr std::array headlines{Known{ncu::duration_metric, "time", "s", meanings::duration},
                               Known{ncu::cycles_metric, "cycles", "cycles", meanings::side_duration},
                               Known{ncu::instructions_metric, "instructions", "count", meanings::cost}};

// A section set collects hundreds of counters to explain a time. Up to this many were picked by name, to be watched.
constexpr std::size_t most_picked = 24;

bool has_error(std::string_view log) {
    return log.starts_with("==ERROR==") || text::contains(log, "\n==ERROR==");
}

bool has_launches(const Input& input) {
    return ncu::has_table(input.text) || has_columns(input, {"id", "processid", "kernelname"});
}

bool recognises(const Input& input) {
    return !input.json && (has_launches(input) || (text::contains(input.text, "==PROF==") && has_error(input.text)));
}

/// The profiler adds facts about the launch and the machine to whatever was asked for.
bool is_counter(std::string_view name) {
    const auto end = name.find("__");
    return end != std::string_view::npos &&
           !text::is_one_of(name.substr(0, end), {"launch", "profiler", "numa", "nvlink", "c2clink", "device"});
}

/// A total of time or of bytes is a cost. Of a share, a rate or a count of hits, ncu does not say which way is better.
Meaning meaning_of_picked(std::string_view name, const std::string& unit) {
    if (unit == "s") {
        return meanings::lost_time;
    }
    if (unit == "B" && name.ends_with(".sum")) {
        return meanings::allocated;
    }
    return {Sort::other, std::nullopt, Range::not_negative};
}

std::set<std::string> picked_counters(std::span<const ncu::Launch> launches) {
    std::set<std::string> counters;
    for (const auto& launch : launches) {
        for (const auto& figure : launch.figures) {
            if (is_counter(figure.first) && figure.first != ncu::clock_metric) {
                counters.insert(figure.first);
            }
        }
    }
    return counters.size() <= most_picked ? counters : std::set<std::string>{};
}

/// Templates make some names longer than a series' may be.
std::string short_name(const std::string& kernel) {
    constexpr std::size_t longest = 500;
    return kernel.size() <= longest ? kernel : text::shorten(kernel, longest) + " #" + text::digest(kernel);
}

struct Total {
    std::string unit;
    double sum = 0;
    std::size_t count = 0;
};
using Totals = std::map<std::string, Total>;

/// Each kernel's name, with what may tell its launches apart.
using Kernels = std::map<std::pair<std::string, Labels>, Totals>;

Kernels totals_of(std::span<const ncu::Launch> launches) {
    Kernels kernels;
    for (const auto& launch : launches) {
        auto& totals =
            kernels[{launch.kernel, {{"program", launch.program}, {"grid", launch.grid}, {"block", launch.block}}}];
        for (const auto& [name, figure] : launch.figures) {
            auto& total = totals[name];
            if (figure.value) {
                total = {figure.unit, total.sum + *figure.value, total.count + 1};
            }
        }
    }
    return kernels;
}

void add_kernel(const Subject& kernel, const Totals& totals, const std::set<std::string>& picked, Run& run,
                Declarations& declared) {
    constexpr double hertz_in_mhz = 1e6;
    for (const auto& [name, total] : totals) {
        const auto mean = total.count > 0 ? std::optional(total.sum / static_cast<double>(total.count)) : std::nullopt;
        const auto known = std::ranges::find(headlines, name, &Known::counter);
        if (known != headlines.end()) {
            // ncu writes `nan` for a launch that failed.
            run.measurements.push_back(measured(
                figure_of(kernel, std::string(known->metric), {std::string(known->unit)}, known->meaning), mean));
            declared.add(name, Role::result, "a cost, as the mean of a kernel's launches");
        } else if (name == ncu::clock_metric && mean) {
            add_reading(run.info, clock_fact, std::to_string(*mean / hertz_in_mhz));
            declared.add(name, Role::fact, "the card's clock");
        } else if (picked.contains(name) && mean) {
            run.measurements.push_back(
                measured(figure_of(kernel, name, {total.unit}, meaning_of_picked(name, total.unit)), mean));
            declared.add(name, Role::result, "it was asked for by name");
        } else {
            declared.add(name, Role::remark, "explains a time");
        }
    }
}

std::vector<Run> read(const Input& input) {
    Run run;
    Declarations declared;
    const auto launches = has_launches(input) ? ncu::launches_in(input) : std::vector<ncu::Launch>{};
    const auto picked = picked_counters(launches);
    for (const auto& [kernel, totals] : totals_of(launches)) {
        // Tuning a kernel changes its grid, so that tells apart only the launches of one run.
        add_kernel({.benchmark = short_name(kernel.first), .details = kernel.second}, totals, picked, run, declared);
    }
    if (!launches.empty()) {
        run.info.environment["gpu"] = launches[0].card;
        run.info.environment["compute_capability"] = launches[0].capability;
        std::erase_if(run.info.environment, [](const auto& fact) { return fact.second.empty(); });
    }
    if (has_error(input.text)) {
        run.measurements.push_back(unmeasured({"ncu", "job"}, Status::failed));
    }
    declared.add("Kernel Name", Role::name, "the benchmark");
    declared.add("ID", Role::iteration, "a launch");
    declared.add("Process Name, Grid Size, Block Size", Role::parameter, "where a kernel runs with several");
    declared.add("CC", Role::fact, "the card's compute capability");
    declared.add("Process ID, Host Name, Context, Stream, Device", Role::remark, "where a launch ran");
    run.fields = declared.fields();
    return only(std::move(run));
}

} // namespace

extern const Reader ncu_reader{"ncu", recognises, read};

} // namespace regress::ingest
