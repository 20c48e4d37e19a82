#include "ingest/formats/history_export.h"

#include "ingest/reader.h"

#include <nlohmann/json.hpp>

namespace regress::ingest {
namespace {

bool recognises(const Input& input) {
    return input.json.has("schema") && input.json["history"].is_array();
}

Measurement read_measurement(const Json& json) {
    const Subject subject{json["benchmark"].text(),
                          json["metric"].text(),
                          {json["unit"].text(), 1, json["better"].text() == "higher" ? Better::higher : Better::lower,
                           json["better_guessed"].text() == "true"},
                          labels_of(json["dimensions"]),
                          labels_of(json["scope"]),
                          {},
                          meaning_from(json["meaning"].text())};
    std::vector<Trial> trials;
    for (const auto& trial : json["trials"].items()) {
        for (auto& summary : one_summary(trial["centre"].number(), trial["spread"].number(), trial["count"].number())) {
            summary.iterations = trial["iterations"].numbers();
            summary.wander = std::abs(trial["wander"].number().value_or(0));
            summary.warmup = static_cast<std::uint32_t>(
                std::clamp(trial["warmup"].number().value_or(0), 0.0, static_cast<double>(summary.iterations.size())));
            trials.push_back(std::move(summary));
        }
    }
    return json["status"].text() == "ok" ? measured(subject, json["value"].number(), std::move(trials))
                                         : unmeasured(subject, status_of(json["status"].text()));
}

std::vector<Run> read(const Input& input) {
    std::vector<Run> runs;
    for (const auto& json : input.json["history"].items()) {
        Run run{{{},
                 {},
                 json["id"].text(),
                 json["commit"].text(),
                 json["branch"].text(),
                 json["version"].text(),
                 json["time"].number(),
                 {},
                 labels_of(json["environment"]),
                 json["identity"].text()}};
        for (const auto& [name, source] : json["repositories"].members()) {
            run.info.sources[name] = {source["repository"].text(), source["commit"].text()};
        }
        for (const auto& measurement : json["measurements"].items()) {
            run.measurements.push_back(read_measurement(measurement));
        }
        runs.push_back(std::move(run));
    }
    return runs;
}

} // namespace

void read_run_details(const std::string& text, RunInfo& run) {
    // Another parser, since the file's own is still in use.
    try {
        check_json(text);
        const auto details = nlohmann::json::parse(text);
        const auto text_of = [](const nlohmann::json& value) {
            return value.is_null() ? "" : value.get<std::string>();
        };
        run.identity = details.at("identity");
        run.id = text_of(details.at("id"));
        run.version = text_of(details.at("version"));
        run.time = details.at("time").is_null() ? std::nullopt : std::optional(details.at("time").get<double>());
        run.environment = details.at("environment").get<Labels>();
        for (const auto& source : details.at("repositories").items()) {
            run.sources[source.key()] = {text_of(source.value().at("repository")), source.value().at("commit")};
        }
    } catch (const nlohmann::json::exception&) {
        throw input_error("a run's details are not as `history export` wrote them");
    }
}

extern const Reader history_export_reader{"regress", recognises, read};

} // namespace regress::ingest
