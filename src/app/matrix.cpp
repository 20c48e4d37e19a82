#include "app/matrix.h"

#include "app/triage.h"
#include "github/actions.h"
#include "report/json.h"

namespace regress::app {
namespace {

github::Inputs inputs_of(const MatrixRequest& request, const config::Matrix& matrix) {
    const auto event = request.event.empty() ? environment_variable("GITHUB_EVENT_PATH") : request.event;
    const auto content = event.empty() ? "{}" : read_file(event);
    github::Inputs inputs;
    try {
        inputs = github::inputs_from_event(matrix, content);
    } catch (const Error& error) {
        throw error.at(event);
    }
    github::Inputs typed;
    for (const auto& input : request.inputs) {
        const auto equals = input.find('=');
        if (equals == std::string::npos) {
            throw input_error("--input cannot be '" + input + "'", "Write AXIS=VALUE,VALUE.");
        }
        typed[std::string(text::trim(input.substr(0, equals)))] += "," + input.substr(equals + 1);
    }
    typed.merge(inputs);
    return typed;
}

std::vector<SeriesKey> benchmarks_of(const MatrixRequest& request, const config::Settings& settings) {
    auto listing = request.saved.empty() ? "" : read_file(request.saved);
    if (request.saved.empty()) {
        if (request.source.paths.empty() && request.source.db.empty()) {
            throw input_error("--signal needs to know where the signal is", "Pass --signals, --db or --history.");
        }
        const auto found = list_signals(request.source, settings);
        listing = report::signals_json(found.signals, {found});
    }
    std::vector<SeriesKey> keys;
    for (const auto& signal : Json::parse(listing)["signals"].items()) {
        for (const auto& benchmark :
             signal["id"].text() == request.signal ? signal["benchmarks"].items() : std::vector<Json>{}) {
            keys.push_back({benchmark["benchmark"].text(), benchmark["metric"].text()});
            for (const auto& [name, value] : benchmark["dimensions"].members()) {
                keys.back().dimensions[name] = value.text();
            }
        }
    }
    if (keys.empty()) {
        throw input_error("there is no signal '" + request.signal + "'");
    }
    return keys;
}

} // namespace

std::vector<Labels> matrix(const MatrixRequest& request, const config::Settings& settings) {
    const auto& axes = settings.matrix;
    auto jobs = request.signal.empty() ? github::expand(axes, inputs_of(request, axes))
                                       : github::jobs_for(axes, benchmarks_of(request, settings));
    github::set_outputs(github::matrix_outputs(axes, jobs));
    return jobs;
}

} // namespace regress::app
