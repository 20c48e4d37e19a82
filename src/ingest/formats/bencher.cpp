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
Unit unit_of(const std::string& measure) {
    const auto slug = text::join(text::tokens(measure), "-");
    if (slug == "latency") {
        return parse_unit("ns");
    }
    if (slug == "throughput") {
        return parse_unit("ops/s");
    }
    if (slug == "build-time") {
        return {"s"};
    }
    return slug == "file-size" ? Unit{"B"} : unit_in_name(measure).unit;
}

std::vector<Run> read(const Input& input) {
    Run run;
    for (const auto& [name, measures] : input.json.members()) {
        for (const auto& [measure, figures] : measures.members()) {
            run.measurements.push_back(measured({name, measure, unit_of(measure)}, figures["value"].number()));
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader bencher_reader{"bencher", recognises, read};

} // namespace regress::ingest
