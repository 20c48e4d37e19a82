#include "ingest/formats/shared_meanings.h"
#include "ingest/identity.h"

#include <set>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    const auto first = input.json.first();
    return input.json["entries"].is_object() || (input.json.is_array() && first.has("name") && first.has("value"));
}

/// Without a `name`, it has only what the spelling and the tool say.
Unit unit_of(const std::string& spelling, const std::string& tool, std::string_view name = {}) {
    // The action once kept a whole Go line's pairs as the unit: "ns/op\t 24 B/op".
    if (text::contains(spelling, "\t")) {
        return parse_unit(spelling.substr(0, spelling.find('\t')));
    }
    auto unit = parse_unit(spelling, name);
    if (tool.starts_with("custom") || (unit.better_guessed && !tool.empty())) {
        unit.better =
            text::is_one_of(tool, {"customBiggerIsBetter", "benchmarkjs", "pytest"}) ? Better::higher : Better::lower;
        unit.better_guessed = false;
    }
    return unit;
}

Measurement read_bench(const Json& bench, const std::string& tool, const Labels& dimensions, RunInfo& run) {
    const auto name = bench["name"].text();
    const auto spelling = bench["unit"].text();
    // The name may suggest a direction, which is shown as a guess. It is no part of what the figure is known to mean.
    const auto unit = unit_of(spelling, tool, name);
    Subject subject{name, metric_for(unit), unit, dimensions};
    subject.meaning = declared::by_unit(unit_of(spelling, tool));
    // `extra` is free text, which mostly holds the run's statistics.
    add_details(subject, without_figures(fields_of(bench, {"name", "unit", "value", "range", "extra"})), run);
    return measured(std::move(subject), bench["value"].number());
}

std::vector<Run> read(const Input& input) {
    if (input.json.is_array()) {
        Run run;
        for (const auto& bench : input.json.items()) {
            run.measurements.push_back(read_bench(bench, "", {}, run.info));
        }
        return only(std::move(run));
    }
    // Suites are measured by separate jobs; those at one commit make one run, unless a suite repeats.
    std::vector<Run> runs;
    std::map<std::pair<std::string, int>, std::size_t> places;
    const auto suites = input.json["entries"].members();
    for (const auto& [suite, entries] : suites) {
        std::map<std::string, int> repeats;
        for (const auto& entry : entries.items()) {
            const auto commit = entry["commit"]["id"].text();
            const auto [place, fresh] = places.try_emplace({commit, repeats[commit]++}, runs.size());
            if (fresh) {
                runs.push_back({{.commit = commit,
                                 .time = time_of(entry["date"] ? entry["date"] : entry["commit"]["timestamp"])}});
            }
            for (const auto& bench : entry["benches"].items()) {
                runs[place->second].measurements.push_back(
                    read_bench(bench, entry["tool"].text(),
                               {{"suite", suites.size() > 1 ? suite : ""},
                                {std::string(scope_prefix) + "suite", suites.size() > 1 ? "" : suite}},
                               runs[place->second].info));
            }
        }
    }
    return runs;
}

} // namespace

extern const Reader github_action_benchmark_reader{"github-action-benchmark", recognises, read};

} // namespace regress::ingest
