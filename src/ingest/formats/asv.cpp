#include "ingest/formats/shared_meanings.h"
#include "ingest/identity.h"

#include <algorithm>

namespace regress::ingest {
namespace {

/// `machine.json` and `benchmarks.json` lie in every results folder, and hold no results.
bool is_index_file(const Input& input) {
    const auto name = input.path.filename();
    return (name == "machine.json" || name == "benchmarks.json") && input.json["version"].number() &&
           !input.json.has("results");
}

bool recognises(const Input& input) {
    return (input.json.has("commit_hash") && input.json["results"].is_object()) || is_index_file(input);
}

Unit unit_of(std::string_view name) {
    const auto kind = text::tokens(name.substr(name.rfind('.') + 1));
    if (!kind.empty() && text::is_one_of(kind[0], {"time", "timeraw"})) {
        return {"s"};
    }
    return !kind.empty() && text::is_one_of(kind[0], {"mem", "peakmem"}) ? Unit{"B"} : parse_unit("", name);
}

/// asv chooses what to measure by a function's prefix. A `track_` function may return anything.
Meaning meaning_of(const Unit& unit) {
    return text::is_one_of(unit.name, {"s", "B"}) ? declared::by_unit(unit) : Meaning{Sort::other};
}

/// The parameters of cell `index` of the grid, in which the last parameter varies fastest.
std::string parameters_at(const std::vector<std::vector<Json>>& grid, std::size_t index) {
    std::vector<std::string> chosen(grid.size());
    for (std::size_t axis = grid.size(); axis-- > 0 && !grid[axis].empty(); index /= grid[axis].size()) {
        chosen[axis] = grid[axis][index % grid[axis].size()].text();
        // A parameter's repr may hold its address, which differs on every run.
        if (const auto address = chosen[axis].find(" at 0x"); address != std::string::npos) {
            chosen[axis].replace(address, std::string::npos, ">");
        }
    }
    return grid.empty() ? "" : "(" + text::join(chosen, ", ") + ")";
}

/// Version 2 has a row of columns for each benchmark; version 1 has an object or a bare result.
std::map<std::string, Json> fields_of(const Json& entry, const std::vector<Json>& columns) {
    std::map<std::string, Json> fields;
    const auto row = entry.items();
    for (std::size_t i = 0; i < std::min(row.size(), columns.size()); ++i) {
        fields[columns[i].text()] = row[i];
    }
    for (const auto& member : entry.members()) {
        fields.insert(member);
    }
    if (fields.empty()) {
        fields["result"] = entry;
    }
    return fields;
}

std::vector<Run> read(const Input& input) {
    if (is_index_file(input)) {
        return {};
    }
    const auto& file = input.json;
    Run run{{.commit = file["commit_hash"].text(), .time = time_of(file["date"])}};
    copy_labels(run.info.environment, file["params"], {"arch", "cpu", "os", "python"});
    add_environment(run.info, labels_of(file["params"]));
    auto environment = file["env_name"].text();
    if (environment.empty()) {
        environment = "py" + file["python"].text();
        for (const auto& [name, version] : file["requirements"].members()) {
            environment += "-" + name + version.text();
        }
    }
    const auto columns = file["result_columns"].items();
    for (const auto& [name, entry] : file["results"].members()) {
        auto fields = fields_of(entry, columns);
        const auto version = fields["version"] ? fields["version"] : file["benchmark_version"][name];
        const Labels dimensions{{"machine", file["params"]["machine"].text()},
                                {"env", environment},
                                {"version", version.text().substr(0, 8)}};
        std::vector<std::vector<Json>> grid;
        for (const auto& axis : fields["params"].items()) {
            grid.push_back(axis.items());
        }
        // A grid that fails whole has one null for all its cells.
        std::size_t cells = 1;
        for (const auto& axis : grid) {
            cells *= std::max<std::size_t>(1, axis.size());
            require_at_most(cells, limits::series_per_file, "series");
        }
        const bool is_grid = fields["result"].is_array() || !fields["result"];
        const auto results =
            fields["result"].is_array() ? fields["result"].items() : std::vector(is_grid ? cells : 1, fields["result"]);
        const auto samples = fields["samples"].items();
        const auto unit = unit_of(name);
        const auto meaning = meaning_of(unit);
        for (std::size_t i = 0; i < results.size(); ++i) {
            const Subject subject{.benchmark = name + (is_grid ? parameters_at(grid, i) : ""),
                                  .metric = metric_for(unit),
                                  .unit = unit,
                                  .dimensions = dimensions,
                                  .meaning = meaning};
            const auto trial =
                i < samples.size() && samples[i].is_array() ? samples[i].numbers() : std::vector<double>{};
            // asv writes NaN for a skipped cell and null for a failed one.
            run.measurements.push_back(results[i].is_not_a_number()
                                           ? unmeasured(subject, Status::skipped)
                                           : measured(subject, results[i].number(), one_trial(trial)));
        }
    }
    return only(std::move(run));
}

} // namespace

extern const Reader asv_reader{"asv", recognises, read};

} // namespace regress::ingest
