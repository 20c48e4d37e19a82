#include "ingest/reader.h"

#include <algorithm>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    const auto benchmarks = input.json.members();
    return !benchmarks.empty() && std::ranges::all_of(benchmarks, [](const auto& benchmark) {
        const auto measures = benchmark.second.members();
        return !measures.empty() && measures.front().second.has("value");
    });
}

/// The format carries no units; these are the ones that Bencher's built-in measures have.
Subject subject_of(const std::string& name, const std::string& measure) {
    const auto built_in = [&](std::string_view unit, const Meaning& meaning) {
        return Subject{.benchmark = name, .metric = measure, .unit = parse_unit(unit), .meaning = meaning};
    };
    const auto slug = text::join(text::tokens(measure), "-");
    if (slug == "latency") {
        return built_in("ns", meanings::side_duration);
    }
    if (slug == "throughput") {
        return built_in("ops/s", meanings::rate);
    }
    if (slug == "build-time") {
        return built_in("s", meanings::side_duration);
    }
    if (slug == "file-size") {
        return built_in("B", meanings::footprint);
    }
    return {name, measure, unit_in_name(measure).unit};
}

std::vector<Run> read(const Input& input) {
    Run run;
    for (const auto& [name, measures] : input.json.members()) {
        for (const auto& [measure, figures] : measures.members()) {
            run.measurements.push_back(measured(subject_of(name, measure), figures["value"].number()));
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader bencher_reader{"bencher", recognises, read};

} // namespace regress::ingest
