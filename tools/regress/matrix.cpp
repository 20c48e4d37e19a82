#include "github/matrix.h"

#include "common.h"
#include "github/actions.h"
#include "history_source.h"
#include "report/json.h"

#include <algorithm>

namespace regress::cli {
namespace {

struct Options {
    Common common{.format = "json"};
    HistorySource source;
    std::vector<std::string> inputs;
    std::string event;
    std::string signal;
    std::string saved;
};

github::Inputs inputs_of(const Options& options, const config::Matrix& matrix) {
    const auto event = options.event.empty() ? environment_variable("GITHUB_EVENT_PATH") : options.event;
    const auto content = event.empty() ? "{}" : read_file(event);
    github::Inputs inputs;
    try {
        inputs = github::inputs_from_event(matrix, content);
    } catch (const Error& error) {
        throw error.at(event);
    }
    github::Inputs typed;
    for (const auto& input : options.inputs) {
        const auto equals = input.find('=');
        if (equals == std::string::npos) {
            throw input_error("--input cannot be '" + input + "'", "Write AXIS=VALUE,VALUE.");
        }
        typed[std::string(text::trim(input.substr(0, equals)))] += "," + input.substr(equals + 1);
    }
    typed.merge(inputs);
    return typed;
}

std::vector<SeriesKey> benchmarks_of(const Options& options, const config::Settings& settings) {
    auto listing = options.saved.empty() ? "" : read_file(options.saved);
    if (options.saved.empty()) {
        if (options.source.paths.empty() && options.source.db.empty()) {
            throw input_error("--signal needs to know where the signal is", "Pass --signals, --db or --history.");
        }
        const auto history = options.source.history();
        listing = report::signals_json(analysis::find_signals(history, settings, {}), {history}, nullptr);
    }
    std::vector<SeriesKey> keys;
    for (const auto& signal : ingest::Json::parse(listing)["signals"].items()) {
        for (const auto& benchmark :
             signal["id"].text() == options.signal ? signal["benchmarks"].items() : std::vector<ingest::Json>{}) {
            keys.push_back({benchmark["benchmark"].text(), benchmark["metric"].text()});
            for (const auto& [name, value] : benchmark["dimensions"].members()) {
                keys.back().dimensions[name] = value.text();
            }
        }
    }
    if (keys.empty()) {
        throw input_error("there is no signal '" + options.signal + "'");
    }
    return keys;
}

Exit run(Options& options) {
    const auto settings = options.common.settings();
    const auto& matrix = settings.matrix;
    const auto jobs = options.signal.empty() ? github::expand(matrix, inputs_of(options, matrix))
                                             : github::jobs_for(matrix, benchmarks_of(options, settings));
    github::set_outputs(github::matrix_outputs(matrix, jobs));
    report::Line titles;
    std::vector<report::Line> rows(jobs.size());
    for (const auto& axis : matrix.axes) {
        titles.emplace_back(axis.name);
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            rows[i].emplace_back(jobs[i].at(axis.name));
        }
    }
    report::Document document;
    document.table(std::move(titles), std::move(rows));
    document.paragraph({text::count(jobs.size(), "job") + "."});
    options.common.print([&] { return document; },
                         [&] { return report::records_json("include", github::with_aliases(matrix, jobs)); });
    return Exit::done;
}

} // namespace

void add_matrix(const Command& program) {
    const auto command = program.subcommand("matrix", "Expand on-demand inputs into a job matrix.",
                                            "regress matrix --input suite=all --input dtype=float16,float32\nregress "
                                            "matrix --signal 3fa9c2d41e --db history.db");
    auto& options = command.runs(run);
    command.option("--input", options.inputs, "AXIS=VALUE,VALUE or AXIS=all; repeatable");
    command.option("--event", options.event, "The event file; $GITHUB_EVENT_PATH by default");
    command.option("--signal", options.signal, "Only the jobs that would confirm this signal");
    command.option("--signals", options.saved, "The file that `nightly --save` wrote");
    command.option("--db", options.source.db, "Or the history database that has the signal");
    command.option("--history", options.source.paths, "Or the folder of results that has it");
    options.common.add_to(command);
}

} // namespace regress::cli
