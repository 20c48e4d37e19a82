#include "ingest/identity.h"

#include "support/quantile.h"

#include <algorithm>

namespace regress::ingest {
namespace {

bool applies(const Mapping& mapping, const Input& input) {
    const auto results = input.json.at(mapping.results);
    const auto members = results.members();
    const auto has_figure = [&](const Json& result) {
        return static_cast<bool>(result.at(mapping.value.empty() ? mapping.iterations : mapping.value));
    };
    return results && text::matches(mapping.files, input.path.filename().string()) &&
           (has_figure(results) || std::ranges::any_of(results.items(), has_figure) ||
            std::ranges::any_of(members, has_figure, &std::pair<std::string, Json>::second));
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

std::vector<Run> read(const Input& input) {
    Run run;
    for (const auto& mapping : input.options.mappings.json) {
        if (!applies(mapping, input)) {
            continue;
        }
        run.info.commit = mapping.commit.empty() ? run.info.commit : input.json.at(mapping.commit).text();
        run.info.time = mapping.time.empty() ? run.info.time : time_of(input.json.at(mapping.time));
        const auto results = input.json.at(mapping.results);
        const bool is_one =
            results.is_object() && results.at(mapping.value.empty() ? mapping.iterations : mapping.value);
        for (const auto& result : is_one ? std::vector{results} : results.items()) {
            run.measurements.push_back(read_result(mapping, result, is_one ? "run" : "", input, run.info));
        }
        for (const auto& [name, result] : is_one ? decltype(results.members()){} : results.members()) {
            run.measurements.push_back(read_result(mapping, result, name, input, run.info));
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader mapped_reader{"mapped", recognises, read};

} // namespace regress::ingest
