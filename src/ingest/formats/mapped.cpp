#include "ingest/identity.h"

#include "support/quantile.h"

#include <algorithm>

namespace regress::ingest {
namespace {

// The pointer to a whole document is empty, which in the settings means that there is no list of runs.
constexpr std::string_view whole_document = "/";

/// The places at which `results`, `commit` and `time` start.
std::vector<Json> runs_in(const Json& document, const Mapping& mapping) {
    if (mapping.runs.empty()) {
        return {document};
    }
    const auto list = mapping.runs == whole_document ? document : document.at(mapping.runs);
    auto runs = list.items();
    for (const auto& member : list.members()) {
        runs.push_back(member.second);
    }
    return runs;
}

bool has_figure(const Json& result, const Mapping& mapping) {
    return static_cast<bool>(result.at(mapping.value.empty() ? mapping.iterations : mapping.value));
}

bool has_results(const Json& run, const Mapping& mapping) {
    const auto results = run.at(mapping.results);
    const auto members = results.members();
    const auto is_result = [&](const Json& result) { return has_figure(result, mapping); };
    return is_result(results) || std::ranges::any_of(results.items(), is_result) ||
           std::ranges::any_of(members, is_result, &std::pair<std::string, Json>::second);
}

bool applies(const Mapping& mapping, const Input& input) {
    return input.json && text::matches(mapping.files, input.path.filename().string()) &&
           std::ranges::any_of(runs_in(input.json, mapping),
                               [&](const Json& run) { return has_results(run, mapping); });
}

bool recognises(const Input& input) {
    return std::ranges::any_of(input.options.mappings.json,
                               [&](const Mapping& mapping) { return applies(mapping, input); });
}

/// The fields of a result that no entry of the settings reads.
Labels unmapped(const Json& result, std::span<const Mapping> mappings) {
    auto fields = fields_of(result);
    for (const auto& mapping : mappings) {
        for (const auto* source : {&mapping.benchmark, &mapping.metric, &mapping.unit, &mapping.status, &mapping.value,
                                   &mapping.iterations}) {
            const auto path = source->starts_with('/') ? text::replace_all(source->substr(1), "/", ".") : "";
            // What stands beside a figure in an object of its own is another statistic.
            const auto group = source == &mapping.value ? path.substr(0, path.rfind('.') + 1) : "";
            std::erase_if(fields, [&](const auto& field) {
                return field.first == path || (!group.empty() && field.first.starts_with(group));
            });
        }
    }
    return without_figures(std::move(fields));
}

Measurement read_result(const Mapping& mapping, const Json& result, const std::string& name, const Input& input,
                        RunInfo& run) {
    const auto text_of = [&](const std::string& source) {
        return source.starts_with('/') ? result.at(source).text() : source;
    };
    const auto metric = text_of(mapping.metric);
    Subject subject{mapping.benchmark.empty() ? name : text_of(mapping.benchmark), metric,
                    parse_unit(text_of(mapping.unit), metric)};
    if (subject.benchmark.empty()) {
        throw input_error("a result has no name at '" + mapping.benchmark + "'",
                          "Check `benchmark` under `readers` in the settings.");
    }
    subject.metric = metric.empty() ? metric_for(subject.unit) : metric;
    subject.unit.better = mapping.better.value_or(subject.unit.better);
    subject.unit.better_guessed &= !mapping.better;
    for (const auto& [dimension, source] : mapping.dimensions) {
        subject.dimensions[dimension] = text_of(source);
    }
    add_details(subject, unmapped(result, input.options.mappings.json), run);
    if (const auto status = outcome_of(text_of(mapping.status)); status != Status::ok) {
        return unmeasured(subject, status);
    }
    auto iterations = mapping.iterations.empty() ? std::vector<double>{} : result.at(mapping.iterations).numbers();
    const auto middle = iterations.empty() ? std::nullopt : std::optional(median(iterations));
    return measured(subject, mapping.value.empty() ? middle : result.at(mapping.value).number(),
                    one_trial(std::move(iterations)));
}

void read_results(const Mapping& mapping, const Json& place, const Input& input, Run& run) {
    const auto results = place.at(mapping.results);
    // A record of a flat list is a run and its result at once, and has no figure if it failed.
    const bool is_record = !mapping.runs.empty() && mapping.results.empty() && !mapping.benchmark.empty();
    if (results.is_object() && (is_record || has_figure(results, mapping))) {
        run.measurements.push_back(read_result(mapping, results, "run", input, run.info));
        return;
    }
    for (const auto& result : results.items()) {
        run.measurements.push_back(read_result(mapping, result, "", input, run.info));
    }
    for (const auto& [name, result] : results.members()) {
        run.measurements.push_back(read_result(mapping, result, name, input, run.info));
    }
}

void read_commit_and_time(const Mapping& mapping, const Json& place, RunInfo& run) {
    if (!mapping.commit.empty()) {
        run.commit = place.at(mapping.commit).text();
    }
    if (!mapping.time.empty()) {
        run.time = time_of(place.at(mapping.time));
    }
}

/// What the entries that share a list say of each of its items. One of them is enough to name the commit.
RunInfo info_of(const Mapping& mapping, const Json& place, std::size_t index, const Input& input) {
    RunInfo info;
    for (const auto& other : input.options.mappings.json) {
        if (other.runs != mapping.runs || !text::matches(other.files, input.path.filename().string())) {
            continue;
        }
        read_commit_and_time(other, place, info);
        if (const auto time = place.at(other.time); !other.time.empty() && time && !info.time) {
            throw bad_item(mapping.runs, index, "'" + text::shorten(time.text(), 40) + "' is not a time");
        }
    }
    return info;
}

std::vector<Run> read(const Input& input) {
    std::vector<Run> runs(1); // the first is the document's own
    // Items with one commit and time are one run. Those with neither are known by their places.
    std::map<std::tuple<std::string, std::optional<double>, std::size_t>, std::size_t> places;
    for (const auto& mapping : input.options.mappings.json) {
        if (!applies(mapping, input)) {
            continue;
        }
        if (mapping.runs.empty()) {
            read_commit_and_time(mapping, input.json, runs[0].info);
            read_results(mapping, input.json, input, runs[0]);
            continue;
        }
        const auto items = runs_in(input.json, mapping);
        for (std::size_t index = 0; index < items.size(); ++index) {
            auto info = info_of(mapping, items[index], index, input);
            const bool is_named = !info.commit.empty() || info.time;
            const auto [place, is_new] =
                places.try_emplace({info.commit, info.time, is_named ? 0 : index}, runs.size());
            if (is_new) {
                runs.push_back({std::move(info)});
            }
            read_results(mapping, items[index], input, runs[place->second]);
        }
    }
    return runs;
}

} // namespace

extern const Reader mapped_reader{"mapped", recognises, read};

} // namespace regress::ingest
